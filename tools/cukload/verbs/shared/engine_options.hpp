#pragma once

// How a verb sets up its compiler or its runner.

#include "job/runner.hpp"
#include "options/options.hpp"

#include <string>

namespace cukload::cli {

/// For the verbs that launch nothing.
[[nodiscard]] Compiler make_compiler(const Options& options);

/// The architecture to compile for, such as "sm_90". Empty if the options name a target, or the machine has no GPU.
[[nodiscard]] std::string gpu_arch(const Compiler& compiler, const Options& options);

/// For the verbs that launch. Sets an environment variable, so call it before any thread starts. `options` must outlive
/// the runner, which uses them to show each build's notes and warnings.
[[nodiscard]] job::RunnerOptions runner_options(const Options& options);

/// Makes a run capture the kernels' printf for the report.
[[nodiscard]] job::RunOptions with_printf_capture(job::RunOptions run);

}  // namespace cukload::cli
