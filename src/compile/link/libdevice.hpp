#pragma once

// PTX from LLVM may call libdevice's functions. No linker reads libdevice's bitcode, but NVRTC has a copy, and gives
// its functions as PTX.

#include "compile/link/linker.hpp"
#include "compile/nvrtc/nvrtc.hpp"
#include "image/target.hpp"

#include <span>
#include <string>
#include <string_view>

namespace cukload::detail {

/// Whether libdevice may have a function of this name.
[[nodiscard]] bool is_libdevice_name(std::string_view symbol) noexcept;

[[nodiscard]] NvrtcJob libdevice_job(std::span<const std::string> names, Target target, bool fast_math);

/// Turns the result of `libdevice_job` into a link part, which defines each of `names` that libdevice has.
[[nodiscard]] LinkPart libdevice_part(const NvrtcResult& compiled, std::span<const std::string> names);

}  // namespace cukload::detail
