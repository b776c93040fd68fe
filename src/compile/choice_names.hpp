#pragma once

#include <cukload/compile.hpp>

#include <string_view>

namespace cukload::detail {

/// The value that `--compiler` takes for this choice.
[[nodiscard]] constexpr std::string_view name_of(CompilerChoice choice) noexcept {
  if (choice == CompilerChoice::automatic) return "auto";
  return choice == CompilerChoice::nvcc ? "nvcc" : "nvrtc";
}

/// The value that `--dialect` takes for this dialect.
[[nodiscard]] constexpr std::string_view name_of(Dialect dialect) noexcept {
  if (dialect == Dialect::automatic) return "auto";
  return dialect == Dialect::nvcc ? "nvcc" : "nvrtc";
}

}  // namespace cukload::detail
