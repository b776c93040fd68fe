#pragma once

#include <cukload/compile.hpp>

namespace cukload::cli {

/// Adds the folders, macros and flags with which the PyTorch of `python3` builds an extension. PyTorch isn't imported.
/// Throws `unavailable` if it isn't installed.
void add_torch_options(CompileOptions& compile);

}  // namespace cukload::cli
