#pragma once

#include <cukload/dialect.hpp>
#include <cukload/export.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

enum class CacheUse {
  off,  ///< Nothing had to be built, the cache is turned off, or the input can't be cached.
  hit,
  miss,
};

/// The enumerator's own spelling.
[[nodiscard]] CUKLOAD_API std::string_view to_string(CacheUse use) noexcept;

/// How an image or object came to be. Fields are only ever appended.
struct Origin {
  /// What compiled its source, such as "nvrtc". Empty if none of it came from source.
  std::string compiler{};
  /// The target that it was built for, or several joined by commas. Empty if it was only read.
  std::string target{};
  CacheUse cache = CacheUse::off;
  /// Why it can't be cached; or, with `CompilerOptions::explain_misses`, why the lookup missed.
  std::string cache_reason{};
  /// Every file of the user's that went into it, headers included: what a build system should watch.
  std::vector<std::filesystem::path> files{};
  /// What a person should know of how it was compiled: that `main()` doesn't run, that a missing header was
  /// skipped, that nvcc was used and why.
  std::vector<std::string> notes{};
  /// Whose meaning its source was given: `nvrtc` if it was compiled exactly as written. `automatic` without source.
  Dialect dialect = Dialect::automatic;
  /// Why that compiler and that dialect were chosen: "it has host code".
  std::string compiler_reason{};
};

}  // namespace cukload
