#include "job/runner.hpp"

#include "harness/check.hpp"
#include "job/several_jobs.hpp"
#include "stand_in/stand_in.hpp"
#include "support/text.hpp"

#include <string_view>

namespace cukload::test {
namespace {

/// Has the stand-in driver do what a kernel of several_jobs.cu does.
template <class Real, class Operation>
void imitate(std::string_view kernel, Operation operation) {
  stand_in::set_body(kernel, [operation](const stand_in::Launch& launch) {
    for (int i = 0; i < launch.param<int>(3); ++i)
      launch.param<Real*>(1)[i] = operation(launch.param<const Real*>(0)[i], launch.param<Real>(2));
  });
}

TEST_CASE("one runner runs several jobs, and gives back all that they took") {
  stand_in::reset();
  imitate<float>("scale", std::multiplies());
  imitate<float>("shift", std::plus());
  imitate<double>("scale_f64", std::multiplies());
  const stand_in::Live before = stand_in::live();
  check_several_jobs();
  CHECK_EQ(detail::join(stand_in::record().misuses, "; "), "");
  CHECK_EQ(stand_in::live().allocations, before.allocations);
  CHECK_EQ(stand_in::live().modules, before.modules);
  CHECK_EQ(stand_in::live().primary_retains, before.primary_retains);
}

TEST_CASE("a job needs a launch, and a launch a kernel") {
  const job::JobRunner runner({.opens_context_early = false});
  const job::KernelFile file(Source::text("two.cu", "__global__ void one() {}\n__global__ void other() {}"));
  check_error(ErrorCode::bad_option, {"two.cu", "at least one launch"}, [&] { (void)runner.plan({.file = file}); });
  check_error(ErrorCode::ambiguous, {"two.cu has 2 kernels"},
              [&] { (void)runner.plan({.file = file, .launches = {{}}}); });
}

TEST_CASE("a later launch keeps an earlier pointer's offset, and can't set the same global again") {
  const job::JobRunner runner({.opens_context_early = false});
  const job::KernelFile file(
      Source::text("k.cu", "__device__ int g;\n__global__ void k(float* all, float* rest) { *rest = *all + g; }"));
  const job::LaunchSpec first{
      .arguments = {{.name = "all", .value = "zeros:8"},
                    {.name = "rest", .value = job::BufferAddress{.name = "all", .elements = 2}}},
      .globals = {{.name = "g", .value = "1"}}};
  const job::Job two = runner.plan({.file = file, .launches = {first, {}}});
  CHECK_EQ(two.launches.at(1).plan.params.at(1).places.at(0).offset, 2 * sizeof(float));
  check_error(ErrorCode::bad_argument, {"an earlier launch sets g"},
              [&] { (void)runner.plan({.file = file, .launches = {first, {.globals = first.globals}}}); });
}

}  // namespace

}  // namespace cukload::test
