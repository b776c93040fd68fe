#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace cukload::detail {

/// Finds nvdisasm or cuobjdump, which NVIDIA packages apart from the compilers: in the toolkit or in a wheel beside
/// it, then on `PATH`, then in the folder that the build named. It needs no toolkit.
[[nodiscard]] std::optional<std::filesystem::path> find_cuda_program(std::string_view name);

/// Throws `unavailable`, naming the packages, if there is none.
[[nodiscard]] std::filesystem::path find_nvdisasm();

}  // namespace cukload::detail
