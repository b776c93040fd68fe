#pragma once

#include "job/runner.hpp"

namespace cukload::cli {

/// Makes the spec that of the winner that `tune` stored for this source, problem and GPU, and names it on standard
/// error. Throws `not_found` if there is none.
void apply_tuned(job::JobSpec& spec, const job::JobRunner& runner);

}  // namespace cukload::cli
