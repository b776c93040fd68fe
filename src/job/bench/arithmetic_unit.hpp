#pragma once

#include "image/architectures.hpp"
#include "job/job.hpp"

#include <string_view>

namespace cukload::job {

/// The part of an SM that does a kernel's arithmetic.
struct ArithmeticUnit {
  std::string_view name = "unknown";  ///< "FP32" or "BF16 tensor".
  double lanes = 0;                   ///< Fused multiply-adds in a cycle; 0 if that isn't known.
};

/// The unit of the fastest tensor instruction in the kernels' machine code. Without one, the unit for the
/// precision of most of the arithmetic, or else of the buffers. The unit is unknown without nvdisasm.
[[nodiscard]] ArithmeticUnit arithmetic_unit(const Job& job, const detail::Architecture& gpu);

}  // namespace cukload::job
