#pragma once

#include <cukload/pinned.hpp>

#include "runtime/memory/slab.hpp"

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace cukload::detail {

/// Everything behind a `PinnedPool`. Its owner keeps the context alive, so that a context can own one too.
class PinnedPoolState {
public:
  PinnedPoolState(Context& context, std::size_t max_bytes) noexcept
      : context_(context), usage_{.max_bytes = max_bytes} {}
  PinnedPoolState(const PinnedPoolState&) = delete;
  PinnedPoolState(PinnedPoolState&&) = delete;
  PinnedPoolState& operator=(const PinnedPoolState&) = delete;
  PinnedPoolState& operator=(PinnedPoolState&&) = delete;
  ~PinnedPoolState();

  /// A block of at least `bytes`. At the bound it unpins and waits, and then throws `out_of_memory`.
  [[nodiscard]] PinnedSlot& take(std::size_t bytes);
  /// Null where `take` would unpin, wait or run out of memory.
  [[nodiscard]] PinnedSlot* try_take(std::size_t bytes);
  void give_back(PinnedSlot& slot) noexcept;

  [[nodiscard]] PinnedPoolUsage usage() const;
  void trim();

private:
  using Lock = std::unique_lock<std::mutex>;
  class Unlocked;
  enum class SyncMode { query, wait };

  struct SizeClass {
    std::vector<PinnedSlot*> idle;
    std::deque<PinnedSlot*> in_flight;
  };

  [[nodiscard]] std::size_t block_bytes_for(std::size_t bytes) const noexcept;
  [[nodiscard]] PinnedSlot* take_or_pin(Lock& lock, std::size_t block_bytes);
  [[nodiscard]] PinnedSlot* take_idle(SizeClass& blocks) noexcept;
  [[nodiscard]] PinnedSlot* take_any_idle(std::size_t bytes) noexcept;
  void pin_slab(Lock& lock, std::size_t block_bytes);
  /// Makes the oldest block in flight idle if its work has ended, and else puts it last.
  bool reclaim_oldest(Lock& lock, SizeClass& blocks, SyncMode mode);
  bool reclaim_finished(Lock& lock);
  bool wait_for_one(Lock& lock);
  [[nodiscard]] std::vector<Slab*> idle_slabs() const;
  void unpin_idle(Lock& lock, std::size_t room_wanted);

  Context& context_;
  std::atomic<unsigned> changes_ = 0;  // Counts the ends of `Unlocked`s, for threads to wait on.
  mutable std::mutex mutex_;           // Guards the rest, but is never held while the driver pins or waits.
  PinnedPoolUsage usage_;
  std::map<std::size_t, SizeClass> classes_;
  std::map<Slab*, std::shared_ptr<Slab>> slabs_;
  int unlocked_ = 0;  // Threads that are pinning, unpinning or settling, after which there may be room.
};

}  // namespace cukload::detail
