#pragma once

// How every verb sets up its compiler.

#include <cukload/compile.hpp>

#include "options/options.hpp"

#include <string_view>

namespace cukload::cli {

[[nodiscard]] Compiler make_compiler(const Options& options);

/// For a caller that has source and is waiting for the driver anyway. With a cache, NVRTC may never be needed,
/// so it stays closed.
void open_nvrtc_early(const Compiler& compiler);

/// Says on standard error how `name` was compiled, unless that goes into JSON; and with --verbose, what the cache did.
void explain_origin(std::string_view name, const Origin& origin, const Options& options);

}  // namespace cukload::cli
