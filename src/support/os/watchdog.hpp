#pragma once

#include "support/os/file.hpp"

#include <sys/types.h>

#include <filesystem>

namespace cukload::detail {

/// A small process that cleans up if this one ends before the object does, even by SIGKILL.
class Watchdog {
public:
  /// `folder`, if there is one, is removed then. Throws `unavailable` if the process can't start.
  explicit Watchdog(const std::filesystem::path& folder = {});
  Watchdog(const Watchdog&) = delete;
  Watchdog(Watchdog&&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  Watchdog& operator=(Watchdog&&) = delete;
  ~Watchdog();

  /// Names the process group to kill then; 0 for none.
  void watch(pid_t group) const noexcept;

  /// For a process that is about to end: has every watchdog clean up now, and waits for that. From then on, a thread
  /// that makes or drops one waits for ever.
  static void clean_up_all() noexcept;

private:
  Descriptor socket_;
  pid_t process_ = 0;
};

}  // namespace cukload::detail
