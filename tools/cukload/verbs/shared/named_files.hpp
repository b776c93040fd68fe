#pragma once

// The files that a command line or a file's comment names, as outputs and inputs.

#include "options/options.hpp"

namespace cukload::cli {

/// Declares every output but those of `compile` and `--extract`, whose names are worked out.
void declare_outputs(const Options& options);

/// Throws `bad_option` for standard input or a pipe. `reader` is the verb or option that reads the file again.
void require_rereadable(const std::string& file, std::string_view reader);

/// Protects the files to work on, to link, to compare with and to take data from.
void protect_inputs(const Options& options);
/// Protects the files that one set of settings names. Relative paths start at `settings.launch.folder`.
void protect_inputs(const job::JobSettings& settings);

}  // namespace cukload::cli
