#pragma once

#include <cukload/compile.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"

#include <string_view>

namespace cukload::test {

/// A folder of sources with a cache of its own. Each compile stands for a new process: it has no memory.
struct CachedProject {
  /// A kernel whose launch bound is `VALUE`, so that the compiled value shows without a GPU.
  static constexpr std::string_view kernel = "\n__global__ void __launch_bounds__(VALUE) k() {}\n";

  Scratch files;
  Scratch cache;
  CompileOptions options;

  [[nodiscard]] Compiler compiler() const { return Compiler({.cache_dir = cache.path(), .explain_misses = true}); }
  [[nodiscard]] Image build(std::string_view file = "k.cu") const { return compiler().compile(files / file, options); }

  void write_kernel(std::string_view before, std::string_view file = "k.cu") const {
    files.write(file, std::string(before).append(kernel));
  }

  /// Checks the compiled value and the cache's part in it. Returns why it missed.
  std::string expect(int value, CacheUse use, std::string_view file = "k.cu") const {  // NOLINT(*-nodiscard)
    const Image image = build(file);
    CHECK(image.kernel("k").max_threads == value);
    CHECK_MESSAGE(to_string(image.origin().cache) == to_string(use), image.origin().cache_reason);
    return image.origin().cache_reason;
  }
};

}  // namespace cukload::test
