#pragma once

// The first compile of a process, timed inside a new one.

#include <cukload/origin.hpp>

#include <filesystem>
#include <span>
#include <string_view>

namespace cukload::benchmarks {

/// From the file's path to its cubin, opening NVRTC included.
[[nodiscard]] double first_bare_compile(const std::filesystem::path& file);

/// From the file's path to its `Image`. Throws unless the cache did what is `expected`.
[[nodiscard]] double first_library_compile(const std::filesystem::path& file, const std::filesystem::path& cache,
                                           CacheUse expected);

/// The new process's side. False if `words` aren't those that the functions above pass.
bool serve_first_compile(std::span<const std::string_view> words);

}  // namespace cukload::benchmarks
