#include "measure/activity.hpp"

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "measure/activity_log.hpp"
#include "measure/activity_span.hpp"

namespace cukload::test {
namespace {

using detail::Activity;

TEST_CASE("work is joined with its call and its tag, in whatever order they come") {
  detail::ActivityLog log;
  log.add_work({.name = "late", .correlation = 7, .start = 500, .end = 600});
  log.add_tag(7, 42);
  log.add_call(7, 100, 130);
  log.add_call(6, 50, 80);
  log.add_tag(6, detail::housekeeping_tag);
  log.add_work({.name = "early", .correlation = 6, .start = 200, .end = 300});
  log.add_work({.name = "unfinished", .correlation = 8, .start = 700});

  const std::vector<Activity> records = log.drain();
  REQUIRE_EQ(records.size(), 2);
  CHECK_EQ(records[0].name, "early");
  CHECK(records[0].housekeeping);
  CHECK_EQ(records[0].api_start, 50);
  CHECK_FALSE(records[1].housekeeping);
  CHECK_EQ(records[1].tag, 42);
  CHECK_EQ(records[1].api_end, 130);
  CHECK(log.drain().empty());
}

TEST_CASE("a trace keeps what others drain, up to its limit") {
  detail::ActivityLog log;
  log.keep(2);
  for (std::uint64_t start = 1; start <= 5; ++start) {
    log.add_work({.start = start, .end = 9});
    CHECK_EQ(log.drain().size(), 1);
  }
  const detail::KeptActivity kept = log.take_kept();
  REQUIRE_EQ(kept.records.size(), 2);
  CHECK_EQ(kept.records[1].start, 2);
  CHECK_EQ(kept.left_out, 3);
  CHECK(log.take_kept().records.empty());
}

TEST_CASE("a tag's span runs from its first record to its last") {
  const std::vector<Activity> records{{.correlation = 1, .tag = 5, .start = 100, .end = 900},
                                      {.correlation = 2, .tag = 6, .start = 150, .end = 2000},
                                      {.correlation = 3, .tag = 5, .queued = 40, .start = 200, .end = 300}};
  const detail::ActivitySpan span = detail::span_of(records, 5).value_or(detail::ActivitySpan{});
  CHECK_EQ(span.start, 100);
  CHECK_EQ(span.end, 900);
  CHECK_EQ(span.queued, 40);
  CHECK(span.several_calls);
  CHECK_FALSE(detail::span_of(records, 6).value_or(span).several_calls);
  CHECK_FALSE(detail::span_of(records, 7).has_value());
  constexpr std::uint64_t today = 1'800'000'000'000'000'001;
  CHECK_EQ(detail::microseconds_between(today + 250, today), -0.25);
}

TEST_CASE("a toolkit without a usable CUPTI gets a reason") {
  const Scratch toolkit;
  toolkit.write("lib64/libnvrtc.so.13", "");
  const detail::ActivitySupport missing = detail::probe_activity(toolkit.path());
  CHECK_FALSE(missing.available);
  check_contains(missing.reason, {"no CUPTI", "cuda-cupti"});

  toolkit.write("extras/CUPTI/lib64/libcupti.so.13", "not a library");
  const detail::ActivitySupport damaged = detail::probe_activity(toolkit.path());
  CHECK_FALSE(damaged.available);
  check_contains(damaged.reason, {"extras/CUPTI/lib64/libcupti.so.13"});
}

}  // namespace
}  // namespace cukload::test
