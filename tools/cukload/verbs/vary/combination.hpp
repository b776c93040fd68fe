#pragma once

#include "job/build/job_spec.hpp"
#include "options/options.hpp"

namespace cukload::cli {

/// Puts one combination of `--vary` into a job. A name is an argument if a kernel has such a parameter, and otherwise
/// a macro. Throws `bad_option` for a name that nothing uses.
void apply_combination(const Variant& variant, const Options& options, const Compiler& compiler, job::JobSpec& spec);

}  // namespace cukload::cli
