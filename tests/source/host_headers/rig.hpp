#pragma once

#include "compile/nvrtc/nvrtc.hpp"
#include "source/host_headers/host_environment.hpp"

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace cukload::test {

/// For sm_90 and C++17, with the installed toolkit.
[[nodiscard]] const detail::HostEnvironment& host();

/// Compiles to PTX as the library does: renamed, supplied, and without the includes that NVRTC can't read.
[[nodiscard]] detail::NvrtcResult with_nvrtc(std::string_view source, const std::vector<std::string>& options = {},
                                             const std::unordered_set<std::string_view>& own_types = {});

/// What nvcc writes for the source, given options that choose the kind of output.
[[nodiscard]] std::string with_nvcc(std::string_view source, const std::vector<std::string>& options);

/// Checks that NVRTC takes the source without a warning.
void check_compiles(std::string_view source);

}  // namespace cukload::test
