#pragma once

#include "support/os/process.hpp"

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>

namespace cukload::detail {

/// A child process that is killed with its owner, along with its own children, and reaped as soon as it ends, by a
/// thread of its own: SIGCHLD belongs to the application, which may ignore it or reap every child itself.
class Child {
public:
  /// `on_end` runs on that thread, perhaps after this object has gone. Throws `unavailable` if it can't start.
  Child(const Command& command, const Streams& streams, std::function<void()> on_end);
  Child(const Child&) = delete;
  Child(Child&&) = delete;
  Child& operator=(const Child&) = delete;
  Child& operator=(Child&&) = delete;
  /// Doesn't wait. In a forked copy of the process that started the child, it does nothing.
  ~Child();

  /// False once it has ended, and in a forked copy.
  [[nodiscard]] bool is_running() const noexcept;

  /// For a child that is ending: "was ended by SIGSEGV (Segmentation fault)", "exited with status 3", or
  /// "died" if the application took its status.
  [[nodiscard]] std::string wait_for_exit() const;

private:
  struct State;
  std::shared_ptr<State> state_;
  pid_t parent_;
};

}  // namespace cukload::detail
