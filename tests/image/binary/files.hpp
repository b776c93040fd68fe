#pragma once

#include "harness/paths.hpp"

#include <array>
#include <filesystem>
#include <string_view>

namespace cukload::test {

/// Something built from first.cu and second.cu.
[[nodiscard]] inline std::filesystem::path host_binary(std::string_view name) {
  return built_file("tests/image/binary") / name;
}

/// Each holds first.cu as module 0 and second.cu as module 1, both finished.
inline constexpr std::array holders_of_both{"libboth.a", "libthin.a", "libboth.so", "program"};

}  // namespace cukload::test
