#include "job/several_jobs.hpp"

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "job/runner.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::test {
namespace {

using detail::Number;

std::vector<double> result_of(const job::JobOutcome& outcome, std::string_view name) {
  const auto result = std::ranges::find(outcome.results.shown, name, &job::ArrayResult::name);
  REQUIRE((result != outcome.results.shown.end()));
  std::vector<double> numbers(result->data.count());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = to_double(result->data.at(i));
  return numbers;
}

job::Array counting_from_one(std::size_t count) {
  job::Array array = job::Array::uninitialized(Scalar::f64, {count});
  for (std::size_t i = 0; i < count; ++i) array.set(i, Number::of(static_cast<double>(i + 1)));
  return array;
}

}  // namespace

void check_several_jobs() {
  job::JobRunner runner;
  const job::KernelFile file = job::KernelFile::open(project_file("tests/job/several_jobs.cu"));
  const job::Array x = counting_from_one(3);
  const job::LaunchSpec scale{
      .kernel = "scale",
      .arguments = {{.name = "x", .value = job::HostArray{.data = &x}}, {.name = "factor", .value = Number::of(2.0)}}};
  job::JobOutcome outcome;

  const job::Job one = runner.plan({.file = file, .launches = {scale}});
  runner.run(one, {}, {}, outcome);
  CHECK(result_of(outcome, "y") == std::vector{2.0, 4.0, 6.0});

  // The second launch gets `y` and `n` by their names.
  const job::LaunchSpec shift{
      .kernel = "shift", .arguments = {{.name = "amount", .value = Number::of(0.5)}}, .grid = 2, .block = 2};
  const job::Job two = runner.plan(
      {.file = file, .launches = {scale, shift}, .checks = {.expects = {{.name = "z", .value = "2.5,4.5,6.5"}}}});
  CHECK(two.buffers.names() == std::vector<std::string>{"x", "y", "z"});
  runner.run(two, {}, {.repeats = 2}, outcome);
  CHECK(result_of(outcome, "z") == std::vector{2.5, 4.5, 6.5});
  CHECK(outcome.checks.at(0).passed());
  CHECK(outcome.launches.at(1).shape.value_or(LaunchConfig{}).grid == Dim3(2));

  // Each reference gets a copy of the buffers, in its own types.
  const job::JobSpec checked{.file = file, .launches = {scale}};
  const std::vector<job::ReferenceSpec> references{
      {.launch = {.kernel = "scale_f64"}},
      {.launch = {.kernel = "scale_f64", .arguments = {{.name = "factor", .value = Number::of(3.0)}}}}};
  runner.run(one, runner.plan_references(one, checked, references), {}, outcome);
  CHECK(outcome.verdicts.at(0).agrees());
  CHECK_FALSE(outcome.verdicts.at(1).agrees());

  // A job that can't be planned leaves the runner as it was.
  check_error(ErrorCode::bad_argument, {"an earlier launch has a buffer x"},
              [&] { (void)runner.plan({.file = file, .launches = {scale, scale}}); });
  const job::LaunchSpec in_place{.kernel = "shift",
                                 .arguments = {{.name = "y", .value = "iota:4"},
                                               {.name = "z", .value = job::BufferAddress{.name = "y"}},
                                               {.name = "amount", .value = Number::of(1.0)}}};
  const job::Job other = runner.plan({.file = file, .build = {.compile = {.fast_math = true}}, .launches = {in_place}});
  runner.run(other, {}, {}, outcome);
  CHECK(result_of(outcome, "y") == std::vector{1.0, 2.0, 3.0, 4.0});
}

}  // namespace cukload::test
