#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace cukload::detail {

/// Finds nvdisasm or cuobjdump, which NVIDIA packages separately from the compilers. Looks in the toolkit or in a wheel
/// beside the toolkit, then on `PATH`, then in the folder that was configured at build time. Works without a toolkit.
[[nodiscard]] std::optional<std::filesystem::path> find_cuda_program(std::string_view name);

/// Throws `unavailable`, naming the packages, if nvdisasm isn't found.
[[nodiscard]] std::filesystem::path find_nvdisasm();

}  // namespace cukload::detail
