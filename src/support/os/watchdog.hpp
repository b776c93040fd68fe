#pragma once

#include "support/os/file.hpp"

#include <sys/types.h>

#include <filesystem>

namespace cukload::detail {

/// A small child process that cleans up if cukload's process dies while the `Watchdog` exists, even by SIGKILL.
class Watchdog {
public:
  /// The clean-up removes `folder`, if given. Throws `unavailable` if the child can't start.
  explicit Watchdog(const std::filesystem::path& folder = {});
  Watchdog(const Watchdog&) = delete;
  Watchdog(Watchdog&&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  Watchdog& operator=(Watchdog&&) = delete;
  ~Watchdog();

  /// Sets the process group that the clean-up kills. 0 means none.
  void watch(pid_t group) const noexcept;

  /// Makes every watchdog clean up now, and waits for them. Call it only just before the process ends: afterwards, a
  /// thread that creates or destroys a `Watchdog` blocks for ever.
  static void clean_up_all() noexcept;

private:
  Descriptor socket_;
  pid_t process_ = 0;
};

}  // namespace cukload::detail
