#pragma once

#include <sched.h>

#include <algorithm>
#include <thread>

namespace cukload::detail {

/// The cores that this process may use, which under mpirun or a container can be few of the machine's.
[[nodiscard]] inline unsigned usable_cores() noexcept {
  cpu_set_t cores{};
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace cukload::detail
