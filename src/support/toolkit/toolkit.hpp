#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// One CUDA install. NVRTC, its builtins, nvJitLink and the headers must all come from the same install.
struct Toolkit {
  std::filesystem::path root{};
  std::filesystem::path nvrtc{};  ///< The library's file.
  std::vector<std::filesystem::path> include_dirs{};
  std::string found_by{};  ///< "CUDA_HOME", "nvcc on PATH" and so on.
  /// The application's own libraries. They are also the first of `include_dirs`.
  std::vector<std::filesystem::path> system_include_dirs{};

  /// A short text that changes when the compilers or the headers are replaced, but not when they are moved. No library
  /// is opened to compute it.
  [[nodiscard]] std::string identity() const;
  /// The newest `lib<name>.so.N` beside NVRTC.
  [[nodiscard]] std::optional<std::filesystem::path> library(std::string_view name) const;
  /// A program of this install.
  [[nodiscard]] std::optional<std::filesystem::path> bundled_program(std::string_view name) const;
  /// A program of this install, or else the program of that name on `PATH`.
  [[nodiscard]] std::optional<std::filesystem::path> program(std::string_view name) const;
};

/// Finds an install without opening any library. If `chosen` or else `CUDA_HOME` names a folder, only that folder is
/// tried. Throws `unavailable`, listing the places tried, if none has NVRTC.
[[nodiscard]] Toolkit find_toolkit(const std::filesystem::path& chosen);

/// The start of ptxas's warnings about speed, which ptxas labels as information.
inline constexpr std::string_view performance_loss_mark = "Potential Performance Loss: ";

}  // namespace cukload::detail
