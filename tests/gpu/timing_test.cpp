#include "gpu/fixture.hpp"
#include "measure/activity.hpp"
#include "measure/sampling.hpp"
#include "support/os/process.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::test {
namespace {

constexpr TimingOptions thirty{.max_seconds = 1e3, .precision = 0, .min_samples = 30, .max_samples = 30};

// CUPTI must start before the driver and can't be stopped, so its cases run in a process of their own.
constexpr const char* cupti_variable = "CUKLOAD_TEST_CUPTI";
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): `main` starts the driver.
const bool in_cupti_process = detail::environment(cupti_variable) && detail::start_activity().available;

template <class... Args>
TimedWork work_of(const Kernel& kernel, const Args&... args) {
  return {.launch = [=](StreamView stream) { kernel.launch({.grid = 1, .block = 1, .stream = stream}, args...); }};
}

Kernel test_kernel(std::string_view name) { return gpu().load(project_file("tests/gpu/timing.cu")).kernel(name); }

TimedWork spin(long long nanoseconds) {
  return work_of(gpu().load(project_file("kernels/spin.cu")).kernel("spin"), nanoseconds, 0.0F);
}

TEST_CASE("timing gives each work its own samples") {
  const std::vector works{spin(20'000), spin(400'000)};
  const std::vector<Timing> timings = measure(gpu(), works, thirty);
  REQUIRE_EQ(timings.size(), 2);
  MESSAGE("events read spins of 20 and 400 us as ", timings[0].us.p50, " and ", timings[1].us.p50);
  CHECK_EQ(timings[0].us.count, 30);
  CHECK_LT(timings[0].us.p50, timings[1].us.min);
}

TEST_CASE("timing restores before each sample") {
  const auto value = gpu().upload(std::vector{0});
  TimedWork work = work_of(test_kernel("increment"), value);
  static_cast<void>(measure(gpu(), work, thirty));
  CHECK_EQ(value.download().at(0), 31);
  work.restore = [&](StreamView stream) { Stream::borrow(gpu(), stream).fill(value, 100); };
  static_cast<void>(measure(gpu(), work, thirty));
  CHECK_EQ(value.download().at(0), 101);
}

TEST_CASE("timing a kernel that prints doesn't deadlock") {
  const auto printed = gpu().upload(std::vector{0});
  CHECK_EQ(measure(gpu(), work_of(test_kernel("print_once"), printed), thirty).us.count, 30);
}

TEST_CASE("timing with a cold cache makes loads miss L2") {
  const auto zeros = gpu().upload(std::vector<int>(std::size_t{64} * 1024));
  const auto cycles_with = [&](bool cold_cache) {
    const auto cycles = gpu().upload(std::vector{0LL});
    TimingOptions options = thirty;
    options.cold_cache = cold_cache;
    static_cast<void>(measure(gpu(), work_of(test_kernel("chase"), zeros, cycles), options));
    return cycles.download().at(0) / 31 / 64;
  };
  const long long cold = cycles_with(true);
  const long long warm = cycles_with(false);
  MESSAGE("cycles a load: ", cold, " cold, ", warm, " warm");
  CHECK_GT(cold, warm + (warm / 4));
}

TEST_CASE("timing work that waits for its stream fails instead of hanging") {
  const TimedWork waiting{.launch = [](StreamView stream) { Stream::borrow(gpu(), stream).synchronize(); }};
  check_error(ErrorCode::bad_argument, {"must not wait"}, [&] { static_cast<void>(measure(gpu(), waiting)); });
}

TEST_CASE("timing with CUPTI works in a process that starts it first") {
  if (const detail::ActivitySupport cupti = detail::probe_activity(); !cupti.available) {
    report_skip(cupti.reason);
    return;
  }
  const detail::ProcessResult child =
      detail::run_process({.words = {std::filesystem::read_symlink("/proc/self/exe").string(), "-tc=under CUPTI*"},
                           .environment = {std::string(cupti_variable) + "=1"}});
  MESSAGE(child.out, child.err);
  CHECK_EQ(child.status, 0);
  check_contains(child.out, {" 3 passed | 0 failed"});
}

TEST_CASE("under CUPTI, plain launches, several launches and graphs are timed" * doctest::skip(!in_cupti_process)) {
  const TimedWork single = spin(100'000);
  const TimedWork twice{.launch = [&](StreamView stream) {
    single.launch(stream);
    single.launch(stream);
  }};
  const Stream recording(gpu());
  const Graph graph = Graph::record(recording, [&] { twice.launch(recording); });
  const TimedWork replay{.launch = [&](StreamView stream) { graph.launch(stream); }};
  for (const auto& [work, spun_us] : {std::pair{single, 100}, {twice, 200}, {replay, 200}}) {
    const Timing timing = detail::sample(gpu(), {&work, 1}, {.timing = thirty, .timer = detail::Timer::cupti}).at(0);
    MESSAGE("CUPTI reads spins of ", spun_us, " us as ", timing.us.p50);
    CHECK_EQ(timing.us.count, 30);
    CHECK_GT(timing.us.p50, spun_us * 0.9);
  }
}

TEST_CASE("under CUPTI, a launch's stages come in order" * doctest::skip(!in_cupti_process)) {
  const detail::LaunchStages stages = detail::median_stages(
      detail::sample_stages(gpu(), spin(50'000), {.timing = thirty, .timer = detail::Timer::cupti}));
  const std::vector times{stages.queued_us.value_or(-1), stages.submitted_us.value_or(-1),
                          stages.started_us.value_or(-1), stages.ended_us.value_or(-1)};
  MESSAGE("call ", stages.api_us, ", queued ", times[0], ", submitted ", times[1], ", started ", times[2], ", ended ",
          times[3], ", seen ", stages.done_us);
  CHECK_GE(times[0], 0);
  CHECK_LE(times[0], times[1]);
  CHECK_LT(times[1], times[3]);
  CHECK_LT(times[2], times[3]);
}

TEST_CASE("under CUPTI, a trace sees what sampling drains, on the host's clock" * doctest::skip(!in_cupti_process)) {
  const TimedWork work = spin(2'000);
  static_cast<void>(detail::drain_activity());
  detail::keep_activity(1000);
  const double before_ms = detail::now_ms();
  static_cast<void>(gpu().upload(std::vector<char>(4000)));
  static_cast<void>(detail::sample(gpu(), {&work, 1}, {.timing = thirty, .timer = detail::Timer::cupti}));
  const std::vector<detail::Activity> records = detail::take_kept_activity().records;
  const double after_ms = detail::now_ms();

  REQUIRE_FALSE(records.empty());
  CHECK(records.front().kind == detail::ActivityKind::copy_to_device);
  CHECK_EQ(records.front().bytes, 4000);
  CHECK_EQ(std::ranges::count(records, "_Z4spinxf", &detail::Activity::name), 31);
  CHECK_EQ(std::ranges::count(records, false, &detail::Activity::housekeeping), 32);
  CHECK_GT(detail::activity_ms(records.front().api_start), before_ms);
  CHECK_LT(detail::activity_ms(records.back().end), after_ms);
}

}  // namespace
}  // namespace cukload::test
