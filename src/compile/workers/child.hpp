#pragma once

#include "support/os/process.hpp"

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>

namespace cukload::detail {

/// A child process. The destructor kills it and its children. A dedicated thread reaps it as soon as it ends, because
/// SIGCHLD belongs to the application, which may ignore the signal or reap every child itself.
class Child {
public:
  /// `on_end` runs on the reaping thread, possibly after this object is destroyed. Throws `unavailable` if the process
  /// can't start.
  Child(const Command& command, const Streams& streams, std::function<void()> on_end);
  Child(const Child&) = delete;
  Child(Child&&) = delete;
  Child& operator=(const Child&) = delete;
  Child& operator=(Child&&) = delete;
  /// Doesn't wait. In a forked copy of the process that started the child, it does nothing.
  ~Child();

  /// False once the child has ended, and in a forked copy of the parent.
  [[nodiscard]] bool is_running() const noexcept;

  /// Waits briefly for the child to end, and describes how: "was ended by SIGSEGV (Segmentation fault)", "exited with
  /// status 3", or "died" if the application took the status.
  [[nodiscard]] std::string wait_for_exit() const;

private:
  struct State;
  std::shared_ptr<State> state_;
  pid_t parent_;
};

}  // namespace cukload::detail
