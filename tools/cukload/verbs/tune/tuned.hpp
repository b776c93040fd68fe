#pragma once

#include "job/runner.hpp"

namespace cukload::cli {

/// Applies to `spec` the winner that `tune` stored for this source, problem and GPU, and names the winner on standard
/// error. Throws `not_found` if there is none.
void apply_tuned(job::JobSpec& spec, const job::JobRunner& runner);

}  // namespace cukload::cli
