#pragma once

#include "job/spec/job_settings.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// The value of `--against`, `[FILE:]KERNEL [WORD...]`, in its parts.
struct ReferenceWords {
  std::string text{};
  std::optional<std::string> file{};
  std::vector<std::string> words{};       ///< The words after the kernel's name.
  std::vector<std::string> later{};       ///< The text after each `--then`.
  job::JobSettings settings{};            ///< All of those, parsed.
  std::optional<std::string> function{};  ///< Set if `file` is Python.
  std::vector<std::filesystem::path> options_files{};
};

/// Throws `bad_option`.
[[nodiscard]] ReferenceWords read_reference(const std::string& text);
/// "--against 'naive.cu:gemm'", for errors to begin with.
[[nodiscard]] std::string describe_reference(const std::string& text);

}  // namespace cukload::cli
