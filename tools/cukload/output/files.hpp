#pragma once

// Checks on the files that the command is about to write.

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace cukload::cli {

/// Throws `io` now, so that long work isn't lost to a typing mistake.
void require_writable(const std::filesystem::path& file);

/// The one spelling of a file that needn't exist: absolute, with links followed.
[[nodiscard]] std::filesystem::path resolved(const std::filesystem::path& file);

[[nodiscard]] bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

[[nodiscard]] inline std::string_view as_text(std::span<const std::byte> bytes) noexcept {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace cukload::cli
