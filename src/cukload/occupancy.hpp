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
  warps,  ///< The SM's own most.
  registers,
  shared_memory,
  blocks,  ///< The most blocks that an SM holds, however small.
  barriers,
  launch_bounds,  ///< The kernel's own, which rule such a block out.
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
  int warps = 0;                                    ///< What it would then hold.
  std::optional<int> registers{};                   ///< The most that a thread may use.
  std::optional<std::size_t> total_shared_bytes{};  ///< The most that a block may use, static and dynamic together.
};

/// How much of a kernel one SM holds at once. Fields are only ever appended.
struct Occupancy {
  int threads = 0;  ///< In a block.
  int blocks = 0;   ///< 0 if such a block can't run.
  int warps = 0;
  int max_warps = 0;                     ///< Of any kernel.
  std::vector<OccupancyLimit> limits{};  ///< Each of them allows no more blocks.
  std::optional<OccupancyStep> next{};   ///< Absent if fewer registers and less shared memory would gain nothing.
};

/// It needs no GPU, but does need machine code: PTX has no register count, and throws `bad_argument`.
/// Throws `wrong_target` for an architecture whose limits aren't known.
[[nodiscard]] CUKLOAD_API Occupancy occupancy(const KernelInfo& kernel, int threads,
                                              const OccupancyOptions& options = {});

/// The same for each block of whole warps that the kernel's bounds allow, or for the one that it requires.
[[nodiscard]] CUKLOAD_API std::vector<Occupancy> occupancy_by_block(const KernelInfo& kernel,
                                                                    const OccupancyOptions& options = {});

}  // namespace cukload
