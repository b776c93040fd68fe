#pragma once

// Small helpers for paths and their content.

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace cukload::cli {

/// The one spelling of a file that needn't exist: absolute, with links followed.
[[nodiscard]] std::filesystem::path resolved(const std::filesystem::path& file);

[[nodiscard]] bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

/// A file's ending in lower case, without its dot.
[[nodiscard]] std::string ending_of(const std::filesystem::path& file);

/// Whether its ending is that of C, C++, CUDA or Python source.
[[nodiscard]] bool is_named_like_source(const std::filesystem::path& file);

[[nodiscard]] inline std::string_view as_text(std::span<const std::byte> bytes) noexcept {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace cukload::cli
