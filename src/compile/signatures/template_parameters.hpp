#pragma once

#include <cukload/compile.hpp>

#include <set>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The names in `kernel`, as in "gemm<TILE>", that the source or its headers declare as template parameters. A macro
/// of such a name would break the declaration.
[[nodiscard]] std::set<std::string> template_parameters(std::string_view kernel, const Input& source,
                                                        const CompileOptions& options, const Compiler& compiler);

}  // namespace cukload::detail
