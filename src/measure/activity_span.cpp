#include "measure/activity_span.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

void keep_earlier(std::uint64_t& known, std::uint64_t other) {
  if (known == 0 || (other != 0 && other < known)) known = other;
}

}  // namespace

std::optional<ActivitySpan> span_of(std::span<const Activity> records, std::uint64_t tag) {
  const auto first = std::ranges::find(records, tag, &Activity::tag);
  if (first == records.end()) return std::nullopt;
  ActivitySpan span;
  for (const Activity& record : std::span(first, records.end())) {
    if (record.tag != tag) continue;
    keep_earlier(span.api_start, record.api_start);
    keep_earlier(span.queued, record.queued);
    keep_earlier(span.submitted, record.submitted);
    keep_earlier(span.start, record.start);
    span.api_end = std::max(span.api_end, record.api_end);
    span.end = std::max(span.end, record.end);
    span.several_calls = span.several_calls || record.correlation != first->correlation;
  }
  return span;
}

}  // namespace cukload::detail
