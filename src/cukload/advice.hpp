#pragma once

#include <cukload/export.hpp>
#include <cukload/listing.hpp>
#include <cukload/signature.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

/// New kinds are only ever appended.
enum class AdviceKind { spills, local_array, double_precision, occupancy_cliff, partial_warp, performance_loss };

/// The enumerator's own spelling.
[[nodiscard]] CUKLOAD_API std::string_view to_string(AdviceKind kind) noexcept;

/// Something that a kernel's code shows to be costly. Fields are only ever appended.
struct Advice {
  AdviceKind kind = AdviceKind::spills;
  std::string message{};            ///< What was found, and what to try.
  std::string evidence{};           ///< The figures or instructions that show it.
  std::vector<SourceLine> lines{};  ///< The source lines concerned, if the code has line information.
};

/// Fields are only ever appended.
struct AdviceOptions {
  int threads = 0;                      ///< The launch's block size. By default, taken from the launch bounds.
  std::size_t shared_bytes = 0;         ///< Dynamic shared memory for each block.
  std::vector<std::string> warnings{};  ///< `Image::warnings()`, which include ptxas's warnings about speed.
};

/// Advice from the kernel's resources and its machine code. With an empty listing, only the resources are examined.
[[nodiscard]] CUKLOAD_API std::vector<Advice> advise(const KernelInfo& kernel, const SassListing& sass = {},
                                                     const AdviceOptions& options = {});

}  // namespace cukload
