#include "measure/activity_log.hpp"

#include <algorithm>
#include <utility>

namespace cukload::detail {
namespace {

/// Bounds the memory of a process that records and never drains.
constexpr std::size_t most_held = 2'000'000;

}  // namespace

void ActivityLog::add_work(Activity work) {
  const std::scoped_lock lock(mutex_);
  // Work that hadn't ended, or for which CUPTI had no room, has no times.
  if (work.start == 0 || work.end < work.start || work_.size() >= most_held) {
    ++kept_.left_out;
  } else {
    work_.push_back(std::move(work));
  }
}

ActivityLog::Call* ActivityLog::call_for(std::uint32_t correlation) {
  return calls_.size() < most_held || calls_.contains(correlation) ? &calls_[correlation] : nullptr;
}

void ActivityLog::add_call(std::uint32_t correlation, std::uint64_t start, std::uint64_t end) {
  const std::scoped_lock lock(mutex_);
  if (Call* call = call_for(correlation)) *call = {.start = start, .end = end, .tag = call->tag};
}

void ActivityLog::add_tag(std::uint32_t correlation, std::uint64_t tag) {
  const std::scoped_lock lock(mutex_);
  if (Call* call = call_for(correlation)) call->tag = tag;
}

void ActivityLog::add_dropped(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  kept_.left_out += count;
}

std::vector<Activity> ActivityLog::drain() {
  const std::scoped_lock lock(mutex_);
  std::vector<Activity> records = std::exchange(work_, {});
  std::ranges::sort(records, {}, &Activity::start);
  for (Activity& record : records) {
    if (const auto call = calls_.find(record.correlation); call != calls_.end()) {
      record.api_start = call->second.start;
      record.api_end = call->second.end;
      record.tag = call->second.tag;
      record.housekeeping = record.tag == housekeeping_tag;
    }
    if (kept_.records.size() < keep_limit_) {
      kept_.records.push_back(record);
    } else if (keep_limit_ != 0) {
      ++kept_.left_out;
    }
  }
  calls_.clear();
  return records;
}

void ActivityLog::keep(std::size_t limit) {
  const std::scoped_lock lock(mutex_);
  keep_limit_ = limit;
}

KeptActivity ActivityLog::take_kept() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(kept_, {});
}

}  // namespace cukload::detail
