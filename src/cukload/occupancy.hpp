#pragma once

#include <cukload/export.hpp>
#include <cukload/signature.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

/// What keeps an SM from holding another block. New values are only ever appended.
enum class OccupancyLimit {
  warps,  ///< The most warps that an SM holds.
  registers,
  shared_memory,
  blocks,  ///< The most blocks that an SM holds, however small.
  barriers,
  launch_bounds,  ///< The kernel's launch bounds rule out this block size.
};

/// The enumerator's own spelling.
[[nodiscard]] CUKLOAD_API std::string_view to_string(OccupancyLimit limit) noexcept;

/// Fields are only ever appended.
struct OccupancyOptions {
  std::size_t shared_bytes = 0;   ///< Dynamic shared memory for each block.
  std::optional<int> carveout{};  ///< As in `LaunchConfig`.
  std::string gpu{};              ///< "sm_89". By default, the architecture that the kernel was built for.
};

/// What would let an SM hold more blocks of the same size. Each figure that is given must be met.
struct OccupancyStep {
  int warps = 0;                                    ///< The warps that an SM would then hold.
  std::optional<int> registers{};                   ///< The most that a thread may use.
  std::optional<std::size_t> total_shared_bytes{};  ///< The most that a block may use, static and dynamic together.
};

/// How much of a kernel one SM holds at once. Fields are only ever appended.
struct Occupancy {
  int threads = 0;  ///< The threads in a block.
  int blocks = 0;   ///< 0 if such a block can't run.
  int warps = 0;
  int max_warps = 0;                     ///< The most that an SM holds of any kernel.
  std::vector<OccupancyLimit> limits{};  ///< Every limit that prevents another block.
  std::optional<OccupancyStep> next{};   ///< Absent if fewer registers and less shared memory would gain nothing.
};

/// Calculates the occupancy for blocks of `threads`, without a GPU. Throws `bad_argument` for PTX, which has no
/// register count, and `wrong_target` for an architecture whose limits aren't known.
[[nodiscard]] CUKLOAD_API Occupancy occupancy(const KernelInfo& kernel, int threads,
                                              const OccupancyOptions& options = {});

/// The occupancy for each block size of whole warps that the kernel's bounds allow, or for the size that the kernel
/// requires.
[[nodiscard]] CUKLOAD_API std::vector<Occupancy> occupancy_by_block(const KernelInfo& kernel,
                                                                    const OccupancyOptions& options = {});

}  // namespace cukload
