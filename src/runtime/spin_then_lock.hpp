#pragma once

#include <mutex>

namespace cukload::detail {

/// Locks a mutex that many threads each hold for a few nanoseconds. Spins briefly before sleeping, because waking a
/// thread takes a thousand times as long as such a wait.
[[nodiscard]] inline std::unique_lock<std::mutex> spin_then_lock(std::mutex& mutex) {
  constexpr int tries = 200;
  for (int tried = 0; tried < tries; ++tried) {
    if (mutex.try_lock()) return {mutex, std::adopt_lock};
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
  return std::unique_lock(mutex);
}

}  // namespace cukload::detail
