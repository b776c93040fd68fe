#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

/// Remembers which of a context's kernels may still be running, so that a fault can name them.
class LaunchLog {
public:
  /// One kernel's place in the log, for as long as the kernel lives.
  class Entry {
  public:
    Entry(LaunchLog& log, std::string_view name);
    Entry(const Entry&) = delete;
    Entry(Entry&&) = delete;
    Entry& operator=(const Entry&) = delete;
    Entry& operator=(Entry&&) = delete;
    ~Entry();

    /// Takes no lock, and allocates nothing. Even an atomic increment would show in a launch's time, so
    /// the order of launches from racing threads is approximate.
    void record_launch() noexcept {
      const std::uint64_t order = log_.launches_.load(std::memory_order_relaxed) + 1;
      log_.launches_.store(order, std::memory_order_relaxed);
      order_.store(order, std::memory_order_relaxed);
      next_wait_.store(log_.waits_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }

  private:
    friend class LaunchLog;
    LaunchLog& log_;
    std::string_view name_;
    std::atomic<std::uint64_t> order_ = 0;
    std::atomic<std::uint64_t> next_wait_ = 0;  // The first wait that covers the kernel's last launch.
  };

  /// Approximate if threads have raced to launch.
  [[nodiscard]] std::uint64_t launches() const noexcept { return launches_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_empty() const noexcept { return launches_.load(std::memory_order_relaxed) == 0; }

  /// Call this before a wait, and give its result to `settle` if the wait succeeds.
  [[nodiscard]] std::uint64_t begin_wait() noexcept { return waits_.fetch_add(1, std::memory_order_relaxed) + 1; }
  void settle(std::uint64_t wait) noexcept { settled_.store(wait, std::memory_order_relaxed); }

  /// The kernels launched since the last successful wait, the latest first.
  [[nodiscard]] std::vector<std::string> unsettled() const;

private:
  struct LastLaunch {
    std::string name{};
    std::uint64_t order = 0;
    std::uint64_t next_wait = 0;
  };

  std::atomic<std::uint64_t> launches_ = 0;
  std::atomic<std::uint64_t> waits_ = 0;
  std::atomic<std::uint64_t> settled_ = 0;
  mutable std::mutex mutex_;
  std::unordered_set<const Entry*> entries_;
  std::deque<LastLaunch> dropped_;  // The latest kernels that were dropped while they may have been running.
};

}  // namespace cukload::detail
