#pragma once

#include <cukload/image.hpp>

#include "job/plan/plan.hpp"

namespace cukload::job {

/// What Triton's own launcher would supply: the trailing scratch pointers, and the shared memory from the metadata
/// beside the image's file. Nothing for a kernel of another compiler.
[[nodiscard]] LaunchHints triton_hints(const Image& image, const KernelInfo& kernel);

}  // namespace cukload::job
