#pragma once

// From a command line to what the engine takes. Each file that is opened here is protected from being overwritten.

#include "job/runner.hpp"
#include "options/options.hpp"
#include "verbs/shared/python_functions.hpp"

#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

/// Reads a file, or standard input for "-", and its `// cukload:` comments.
[[nodiscard]] job::KernelFile open_file(const std::string& path, const job::BuildSpec& build);

/// What the command line's `-k` and compiler options come to for that file.
[[nodiscard]] CompileOptions compile_options_for(const job::KernelFile& file, const Options& options,
                                                 const std::string& gpu);

[[nodiscard]] job::JobSpec open_job(const Options& options);
/// One for each `--against`.
[[nodiscard]] std::vector<job::ReferenceSpec> open_references(std::span<const ReferenceWords> against,
                                                              const job::JobSpec& checked, PythonFunctions& functions);

struct PlannedJobs {
  job::Job job;
  std::vector<job::ReferenceJob> references{};
};

/// Builds and plans the job, and its references. `previous` is as for `make_plan`.
[[nodiscard]] PlannedJobs plan_jobs(const job::JobRunner& runner, const job::JobSpec& spec,
                                    std::span<const ReferenceWords> against, PythonFunctions& functions,
                                    job::BufferSet* previous = nullptr);

}  // namespace cukload::cli
