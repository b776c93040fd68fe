#pragma once

#include "support/os/file.hpp"

#include <sys/types.h>

#include <csignal>
#include <cstdint>
#include <mutex>
#include <thread>

namespace cukload::cli {

struct ProgramEnd {
  int ending = 0;  ///< As `waitpid` gives it.
  std::int64_t time_ns = 0;
  bool has_survivors = false;  ///< A process that the program started was still running a second later.
};

/// While this is locked, a keeper reaps only its program. Lock it to run a child and wait for it.
[[nodiscard]] std::mutex& reaping_mutex();

/// Passes signals on to a program, and waits for its end, on a thread that nothing else can hold up.
class ProgramKeeper {
public:
  /// Blocks the signals that are for the program. Make it before any other thread starts.
  ProgramKeeper();

  /// The signals that were blocked before, which the program should start with.
  [[nodiscard]] const sigset_t& earlier_mask() const noexcept { return earlier_mask_; }
  void keep(pid_t program);
  /// It becomes readable once `finish` has nothing to wait for.
  [[nodiscard]] int descriptor() const noexcept { return is_over_.get(); }
  [[nodiscard]] ProgramEnd finish();

private:
  void pass_signals_on(pid_t program) const;
  /// Returns whether any child may be left.
  [[nodiscard]] bool reap(pid_t program);

  sigset_t earlier_mask_{};
  detail::Descriptor signals_;
  detail::Descriptor is_over_;
  ProgramEnd end_;
  std::jthread thread_;
};

}  // namespace cukload::cli
