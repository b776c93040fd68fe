#pragma once

#include "output/json.hpp"
#include "verbs/shared/open_job.hpp"

namespace cukload::cli {

/// Prints the command, and a comment for the file, that leave nothing to assume.
void show_command(const PlannedJobs& planned, const job::JobSpec& spec, const Options& options, job::JobRunner& runner,
                  Json& document);

}  // namespace cukload::cli
