#pragma once

#include <cukload/compile.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"

#include <string>
#include <string_view>

namespace cukload::test {

/// Each kernel's name and the constants that it stores, in order: "k<2>: 7 8; other: 1".
[[nodiscard]] std::string stored_in_ptx(std::string_view ptx);
[[nodiscard]] std::string stored_by(const Image& image);

/// Compiles to PTX with no cache.
[[nodiscard]] Image ptx_of(const Input& input, CompileOptions options = {});
[[nodiscard]] Source text(std::string_view code);

}  // namespace cukload::test
