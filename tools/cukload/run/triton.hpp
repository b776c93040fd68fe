#pragma once

#include <cukload/image.hpp>

#include "plan/plan.hpp"

namespace cukload::cli {

/// What Triton's own launcher would supply: the trailing scratch pointers, and the shared memory from the metadata
/// beside the image's file. Nothing for a kernel of another compiler.
[[nodiscard]] Hints triton_hints(const Image& image, const KernelInfo& kernel);

}  // namespace cukload::cli
