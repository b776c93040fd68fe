#pragma once

#include <cukload/compile.hpp>

#include "compile/nvrtc.hpp"
#include "image/image_state.hpp"

namespace cukload::detail {

/// Compiles one source with NVRTC into an image that knows its parameters' names and types.
[[nodiscard]] ImageState compile_source(const Toolkit& toolkit, const Nvrtc& nvrtc, const Source& source,
                                        const CompileOptions& options);

}  // namespace cukload::detail
