#include "harness/check.hpp"
#include "job/several_jobs.hpp"

TEST_CASE("one runner runs several jobs on the GPU") { cukload::test::check_several_jobs(); }
