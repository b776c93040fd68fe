#include "runtime/launch/launch_log.hpp"

#include "runtime/driver.hpp"

#include <functional>
#include <map>

namespace cukload::detail {

LaunchLog::Entry::Entry(LaunchLog& log, std::string_view name) : log_(log), name_(name) {
  const std::scoped_lock lock(log_.mutex_);
  log_.entries_.insert(this);
}

LaunchLog::Entry::~Entry() {
  if (is_forked_child()) return;
  const std::scoped_lock lock(log_.mutex_);
  log_.entries_.erase(this);
}

std::vector<std::string> LaunchLog::unsettled() const {
  const std::scoped_lock lock(mutex_);
  std::multimap<std::uint64_t, std::string_view, std::greater<>> latest_first;
  for (const Entry* entry : entries_) {
    if (entry->next_wait_.load(std::memory_order_relaxed) <= settled_.load(std::memory_order_relaxed)) continue;
    latest_first.emplace(entry->order_.load(std::memory_order_relaxed), entry->name_);
  }
  std::vector<std::string> names;
  names.reserve(latest_first.size());
  for (const auto& [launch, name] : latest_first) names.emplace_back(name);
  return names;
}

}  // namespace cukload::detail
