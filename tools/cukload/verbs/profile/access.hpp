#pragma once

// What reading the GPU's counters takes: Nsight Compute, and the driver's permission.

#include <filesystem>
#include <string>
#include <string_view>

namespace cukload::cli {

inline constexpr std::string_view counter_permission_remedy =
    "Run as root (in a container, with --cap-add SYS_ADMIN), or have an administrator put "
    "'options nvidia NVreg_RestrictProfilingToAdminUsers=0' in /etc/modprobe.d/nvidia-profiling.conf and reboot";

/// In the toolkit, on `PATH`, or else the newest in /opt/nvidia/nsight-compute. Throws `unavailable`, with the remedy.
[[nodiscard]] std::filesystem::path find_ncu();

/// Who may read counters, by the driver's setting. Throws `unavailable` if this process may not, or it isn't shown.
[[nodiscard]] std::string describe_counter_permission();

}  // namespace cukload::cli
