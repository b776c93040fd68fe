#pragma once

// The files that a command line or a file's comment names, as outputs and inputs.

#include "options/options.hpp"

namespace cukload::cli {

/// Declares every output but those of `compile` and `--extract`, whose names are worked out.
void declare_outputs(const Options& options);

/// Protects the files to work on, to link, to compare with and to take data from. Relative paths start where the
/// options' own do.
void protect_inputs(const Options& options);

}  // namespace cukload::cli
