#pragma once

#include <cukload/compile.hpp>

#include "harness/check.hpp"
#include "support/text.hpp"

#include <string>
#include <string_view>

namespace cukload::test {

/// Compiles a whole program with NVRTC.
inline Image program(std::string_view code, const CompileOptions& options = {}) {
  return Compiler({.cache = false}).compile(Source::text("p.cu", code), options);
}

/// The launch bound of the kernel `k`, which is how a compiled value shows without a GPU. There must be no warning.
inline int bound_in(std::string_view code) {
  const Image image = program(code);
  CHECK_MESSAGE(image.warnings().empty(), detail::join(image.warnings(), "\n"));
  return image.kernel("k").max_threads;
}

}  // namespace cukload::test
