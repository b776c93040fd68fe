#pragma once

#include "measure/activity.hpp"

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// Joins CUPTI's records of work, of API calls and of tags, which arrive separately, in any order and on any thread.
class ActivityLog {
public:
  void add_work(Activity work);
  void add_call(std::uint32_t correlation, std::uint64_t start, std::uint64_t end);
  void add_tag(std::uint32_t correlation, std::uint64_t tag);
  void add_dropped(std::size_t count);

  [[nodiscard]] std::vector<Activity> drain();
  void keep(std::size_t limit);
  [[nodiscard]] KeptActivity take_kept();

private:
  struct Call {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t tag = 0;
  };

  /// The record of an API call, created if necessary. Returns null if the log is full.
  [[nodiscard]] Call* call_for(std::uint32_t correlation);

  std::mutex mutex_;
  std::vector<Activity> work_;
  std::unordered_map<std::uint32_t, Call> calls_;
  std::size_t keep_limit_ = 0;
  KeptActivity kept_;
};

}  // namespace cukload::detail
