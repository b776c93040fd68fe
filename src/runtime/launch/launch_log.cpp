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
  constexpr std::size_t most_dropped = 16;
  if (is_forked_child()) return;
  const std::scoped_lock lock(log_.mutex_);
  log_.entries_.erase(this);
  if (next_wait_ <= log_.settled_) return;
  try {
    log_.dropped_.push_back({.name = std::string(name_), .order = order_, .next_wait = next_wait_});
    if (log_.dropped_.size() > most_dropped) log_.dropped_.pop_front();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a fault then doesn't name this kernel.
  }
}

std::vector<std::string> LaunchLog::unsettled() const {
  const std::scoped_lock lock(mutex_);
  std::vector<LastLaunch> launches(dropped_.begin(), dropped_.end());
  for (const Entry* entry : entries_)
    launches.push_back({.name = std::string(entry->name_), .order = entry->order_, .next_wait = entry->next_wait_});
  std::ranges::sort(launches, std::greater<>(), &LastLaunch::order);

  std::vector<std::string> names;
  for (LastLaunch& launch : launches) {
    if (launch.next_wait > settled_) names.push_back(std::move(launch.name));
  }
  return names;
}

}  // namespace cukload::detail
