#pragma once

namespace cukload::test {

/// Runs four different jobs on one runner, from specs alone, and checks their results. The kernels are `scale`, `shift`
/// and `scale_f64` of several_jobs.cu.
void check_several_jobs();

}  // namespace cukload::test
