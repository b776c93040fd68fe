#include "output/trace/timeline.hpp"

#include "support/sort_stably.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace cukload::cli {
namespace {

struct Lane {
  std::string_view track{};
  std::int64_t free_from_ns = 0;
};

/// Whole nanoseconds are what the viewer compares.
std::int64_t to_ns(double ms) { return std::llround(std::max(ms, 0.0) * 1e6); }
double to_us(std::int64_t ns) { return static_cast<double>(ns) / 1e3; }

Json event(std::string_view type, std::string_view name, std::size_t lane) {
  return Json().set("ph", type).set("name", name).set("pid", 1).set("tid", lane);
}

std::string naming(std::string_view what, std::size_t lane, std::string_view name) {
  return event("M", what, lane).set("args", Json().set("name", name)).compact();
}

}  // namespace

std::string timeline_text(const std::vector<Slice>& slices, const Json& metadata) {
  std::vector<const Slice*> by_start;
  by_start.reserve(slices.size());
  for (const Slice& slice : slices) by_start.push_back(&slice);
  detail::sort_stably(by_start, &Slice::start_ms);

  std::string events = naming("process_name", 1, "cukload");
  std::vector<Lane> lanes;
  for (const Slice* slice : by_start) {
    const std::int64_t start = to_ns(slice->start_ms);
    const std::int64_t length = to_ns(slice->ms);
    const auto fits = [&](const Lane& lane) { return lane.track == slice->track && lane.free_from_ns <= start; };
    const auto index = static_cast<std::size_t>(std::ranges::find_if(lanes, fits) - lanes.begin());
    if (index == lanes.size()) {
      lanes.push_back({.track = slice->track});
      events += ",\n" + naming("thread_name", index + 1, slice->track);
    }
    lanes[index].free_from_ns = start + length;
    Json json = event("X", slice->name, index + 1);
    json.set("cat", slice->category).set("ts", to_us(start)).set("dur", to_us(length)).set("args", slice->details);
    events += ",\n" + json.compact();
  }
  return fmt::format("{{\"traceEvents\":[\n{}\n],\n\"displayTimeUnit\":\"ns\",\"format\":1,\"metadata\":{}}}\n", events,
                     metadata.compact());
}

}  // namespace cukload::cli
