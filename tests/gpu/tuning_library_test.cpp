// A sweep whose variants spin for known times, so that the right winner is known.

#include "gpu/fixture.hpp"

#include <algorithm>

namespace cukload::test {
namespace {

constexpr std::string_view code = R"(
  #if MICROSECONDS == 30
  #error planted
  #endif
  __device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
  }
  template <int Wait> __global__ void spin(int* out) {
    for (const auto start = nanoseconds(); nanoseconds() - start < Wait * 1000ull;) {}
    if (Wait != 10) *out = 42;
  })";

TEST_CASE("tune finds the fastest variant that is right, and find_tuned loads it") {
  const Scratch scratch;
  const auto out = gpu().allocate<int>(1);
  const TuningProblem problem{
      .source = Source::text("spin.cu", code), .kernel = "spin<MICROSECONDS>", .folder = scratch.path()};
  const Tuning tuning = tune(gpu(), problem,
                             {.vary = {{"MICROSECONDS", {400, 10, 30, 100, 200}}, {"THREADS", {32, 2048}}},
                              .launch =
                                  [&](const Kernel& kernel, const Variant& variant, StreamView stream) {
                                    kernel.launch({.grid = 1, .block = variant["THREADS"], .stream = stream}, out);
                                  },
                              .restore = [&](StreamView stream) { Stream::borrow(gpu(), stream).fill(out, 0); },
                              .check = [&](const Variant&) { return out.download().front() == 42; },
                              .leaders = 2});

  std::string table;
  for (const VariantResult& result : tuning.results) {
    table += result.variant.label() + " " + std::string(to_string(result.status)) + " " +
             std::to_string(result.us.p50) + " " + result.reason + "\n";
  }
  INFO(table);
  const auto count = [&](VariantStatus status) {
    return std::ranges::count(tuning.results, status, &VariantResult::status);
  };
  CHECK_EQ(count(VariantStatus::ok), 3);
  CHECK_EQ(count(VariantStatus::wrong), 1);
  CHECK_EQ(count(VariantStatus::compile_failed), 2);
  CHECK_EQ(count(VariantStatus::cannot_launch), 4);

  const Tuned best = find_tuned(gpu(), problem).value_or(Tuned{});
  REQUIRE_EQ(best.variant.label(), "MICROSECONDS=100 THREADS=32");
  out.upload(std::vector{0});
  gpu().load(problem.source, best.options).kernel(best.kernel).launch({.grid = 1, .block = 32}, out);
  CHECK_EQ(out.download().front(), 42);
}

}  // namespace
}  // namespace cukload::test
