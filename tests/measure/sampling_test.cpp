#include "measure/sampling.hpp"

#include <cukload/cukload.hpp>

#include "harness/check.hpp"
#include "stand_in/stand_in.hpp"
#include "support/text.hpp"

#include <cuda.h>

#include <algorithm>
#include <stdexcept>

namespace cukload::test {
namespace {

constexpr const char* ptx = R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry one() { ret; }
.visible .entry two() { ret; }
.visible .entry undo() { ret; }
)";

constexpr TimingOptions exactly(std::size_t samples, bool cold_cache = true) {
  return {.max_seconds = 1e3, .precision = 0, .max_samples = samples, .cold_cache = cold_cache};
}

struct CleanStart {
  CleanStart() { stand_in::reset(); }
};

struct WithKernels : CleanStart {
  [[nodiscard]] std::function<void(StreamView)> launcher(std::string_view name) const {
    return
        [kernel = module.kernel(name)](StreamView stream) { kernel.launch({.grid = 1, .block = 1, .stream = stream}); };
  }

  /// The kernels launched, or those of them that aren't the timer's.
  static std::string launched(bool with_timer) {
    std::vector<std::string> symbols;
    for (const stand_in::Launch& launch : stand_in::record().launches) {
      if (with_timer || !launch.symbol.starts_with("cukload_")) symbols.push_back(launch.symbol);
    }
    return detail::join(symbols, " ");
  }

  static void check_nothing_left() {
    const stand_in::Live live = stand_in::live();
    CHECK_EQ(live.modules, 1);
    CHECK_EQ(live.allocations + live.streams + live.events + live.pinned_bytes, 0);
    CHECK_EQ(detail::join(stand_in::record().misuses, "; "), "");
    CHECK(stand_in::context_stack().empty());
  }

  Device gpu;
  Module module = gpu.load(Image::text("timed.ptx", ptx));
  TimedWork one{.launch = launcher("one")};
};

TEST_CASE_FIXTURE(WithKernels, "a sample is restored, evicted and blocked, after one run that isn't blocked") {
  TimedWork work{.launch = launcher("one")};
  work.restore = launcher("undo");
  const Timing timing = measure(gpu, work, exactly(2));
  CHECK_EQ(timing.samples_us.size(), 2);
  CHECK_EQ(timing.us.count, 2);
  CHECK_GT(timing.us.min, 0);
  CHECK_FALSE(timing.stable);
  const std::string order = launched(true);
  CHECK(order.starts_with("undo cukload_evict one "));
  CHECK(order.ends_with(" undo cukload_evict cukload_block one undo cukload_evict cukload_block one"));
  check_nothing_left();
}

TEST_CASE_FIXTURE(WithKernels, "a warm cache is neither evicted nor paid for") {
  static_cast<void>(measure(gpu, one, exactly(2, false)));
  CHECK_FALSE(detail::contains(launched(true), "evict"));
  CHECK_EQ(std::ranges::count(stand_in::record().calls, "cuMemAlloc"), 0);
}

TEST_CASE_FIXTURE(WithKernels, "several works take turns at going first") {
  const std::vector<TimedWork> works{one, {.launch = launcher("two")}};
  const std::vector<Timing> timings = measure(gpu, works, exactly(3));
  CHECK_EQ(launched(false), "one two one two two one one two");
  REQUIRE_EQ(timings.size(), 2);
  CHECK_EQ(timings[0].us.count, 3);
  CHECK_EQ(timings[1].us.count, 3);
}

TEST_CASE_FIXTURE(WithKernels, "sampling ends when it is precise, or out of time") {
  const Timing precise = measure(gpu, one, {.max_seconds = 1e3, .precision = 1e9, .min_samples = 70});
  CHECK(precise.stable);
  CHECK_EQ(precise.us.count, 70);
  const Timing hurried = measure(gpu, one, {.max_seconds = 0});
  CHECK_FALSE(hurried.stable);
  CHECK_EQ(hurried.us.count, 3);
}

TEST_CASE_FIXTURE(WithKernels, "work that throws leaves no stream blocked") {
  int still_blocked = 0;
  stand_in::set_body("cukload_block", [&](const stand_in::Launch& launch) {
    if (*launch.param<const unsigned*>(0) < launch.param<unsigned>(1)) ++still_blocked;
  });
  int calls = 0;
  const TimedWork failing{.launch = [&](StreamView) {
    if (++calls == 3) throw std::logic_error("the work's own");
  }};
  CHECK_THROWS_WITH(static_cast<void>(measure(gpu, failing)), "the work's own");
  CHECK_EQ(still_blocked, 0);
  check_nothing_left();
}

TEST_CASE_FIXTURE(WithKernels, "a sample whose blocking kernel gave up is taken again, but not for ever") {
  int expiries = 1;
  stand_in::set_body("cukload_block", [&](const stand_in::Launch& launch) {
    if (expiries-- > 0) launch.param<unsigned*>(0)[1] = 1;
  });
  CHECK_EQ(measure(gpu, one, exactly(4)).us.count, 4);
  expiries = 1'000'000;
  check_error(ErrorCode::bad_argument, {"must not wait", "CUDA_LAUNCH_BLOCKING"},
              [&] { static_cast<void>(measure(gpu, one)); });
  check_nothing_left();
}

TEST_CASE_FIXTURE(WithKernels, "too little memory to evict with names the remedy") {
  stand_in::fail_next("cuMemAlloc", CUDA_ERROR_OUT_OF_MEMORY);
  check_error(ErrorCode::out_of_memory, {"L2", "warm cache"}, [&] { static_cast<void>(measure(gpu, one)); });
  check_nothing_left();
}

TEST_CASE_FIXTURE(WithKernels, "options and work that make no sense are refused") {
  check_error(ErrorCode::bad_option, {"max_samples"}, [&] { static_cast<void>(measure(gpu, one, exactly(0))); });
  check_error(ErrorCode::bad_option, {"max_seconds = -1"},
              [&] { static_cast<void>(measure(gpu, one, {.max_seconds = -1})); });
  check_error(ErrorCode::bad_argument, {"launch is empty"}, [&] { static_cast<void>(measure(gpu, TimedWork{})); });
  check_error(ErrorCode::unavailable, {"CUPTI"},
              [&] { static_cast<void>(detail::sample(gpu, {&one, 1}, {.timer = detail::Timer::cupti})); });
  CHECK_EQ(launched(true), "");
}

TEST_CASE_FIXTURE(WithKernels, "without CUPTI a launch has only the host's stages") {
  const auto launches = detail::sample_stages(gpu, one, {.timing = {.max_seconds = 1e3, .min_samples = 4}});
  REQUIRE_EQ(launches.size(), 4);
  CHECK_EQ(launched(true), "one one one one one");
  CHECK_LE(launches[0].api_us, launches[0].done_us);
  CHECK_FALSE(launches[0].started_us.has_value());
}

// A time-out leaks, so it has a context of its own.
TEST_CASE("work that never ends times out, and nothing waits for it") {
  stand_in::reset();
  CUctx_st* context = stand_in::create_context(1);
  const Device gpu = Device::borrow(context);
  const TimedWork hanging{.launch = [](StreamView stream) { stand_in::hold(stream.native()); }};
  check_error(ErrorCode::timed_out, {"still running after 0.01 s"},
              [&] { static_cast<void>(detail::sample(gpu, {&hanging, 1}, {.timeout_seconds = 0.01})); });
  CHECK_EQ(detail::join(stand_in::record().misuses, "; "), "");
  stand_in::reset();
  stand_in::destroy_context(context);
}

}  // namespace
}  // namespace cukload::test
