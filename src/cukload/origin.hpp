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
  /// The compiler of the source, such as "nvrtc". Empty if no input was source.
  std::string compiler{};
  /// The target that was built for, or several targets joined by commas. Empty if the file was only read.
  std::string target{};
  CacheUse cache = CacheUse::off;
  /// Why the result can't be cached; or, with `CompilerOptions::explain_misses`, why the lookup missed.
  std::string cache_reason{};
  /// Every file of the user's that went into the result, headers included: what a build system should watch.
  std::vector<std::filesystem::path> files{};
  /// What a person should know about the compile, such as that `main()` doesn't run, that a missing header was skipped,
  /// that nvcc was used and why.
  std::vector<std::string> notes{};
  /// The dialect that the source was compiled as: `nvrtc` if it was compiled exactly as written. `automatic` if no
  /// input was source.
  Dialect dialect = Dialect::automatic;
  /// Why that compiler and that dialect were chosen: "it has host code".
  std::string compiler_reason{};
};

}  // namespace cukload
