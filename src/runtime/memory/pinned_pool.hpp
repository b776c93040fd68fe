#pragma once

#include <cukload/pinned.hpp>

#include "runtime/memory/slab.hpp"

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace cukload::detail {

/// The state of a `PinnedPool`. The state doesn't keep its context alive, so that a context can own a pool. Any other
/// owner must keep the context alive.
class PinnedPoolState {
public:
  PinnedPoolState(Context& context, std::size_t max_bytes) noexcept
      : context_(context), usage_{.max_bytes = max_bytes} {}
  PinnedPoolState(const PinnedPoolState&) = delete;
  PinnedPoolState(PinnedPoolState&&) = delete;
  PinnedPoolState& operator=(const PinnedPoolState&) = delete;
  PinnedPoolState& operator=(PinnedPoolState&&) = delete;
  ~PinnedPoolState();

  /// Takes a block of at least `bytes`. At the pool's limit, unpins idle slabs and waits for blocks in flight. Throws
  /// `out_of_memory` if there is still no room.
  [[nodiscard]] PinnedSlot& take(std::size_t bytes);
  /// Like `take`, but returns null where `take` would unpin, wait or run out of memory.
  [[nodiscard]] PinnedSlot* try_take(std::size_t bytes);
  /// Takes no lock if the block's work is known to have ended.
  void give_back(PinnedSlot& slot) noexcept;

  [[nodiscard]] PinnedPoolUsage usage();
  void trim();

private:
  using Lock = std::unique_lock<std::mutex>;
  class Unlocked;
  enum class SyncMode { query, wait };

  struct SizeClass {
    std::vector<PinnedSlot*> idle;
    std::deque<PinnedSlot*> in_flight;
  };

  /// The idle blocks that a few threads have given back, on a cache line of their own.
  struct alignas(64) ReturnedBlocks {
    std::atomic<PinnedSlot*> spare = nullptr;  ///< One that those threads can take again without the lock.
    std::atomic<PinnedSlot*> top = nullptr;    ///< A stack of the others.
    std::mutex taking;                         ///< Only one thread at a time takes from the stack. Any number may push.

    void push(PinnedSlot& slot) noexcept;
    [[nodiscard]] PinnedSlot* pop() noexcept;
  };

  [[nodiscard]] ReturnedBlocks& returned_by_this_thread() noexcept;
  /// Moves the blocks that were given back to their size classes.
  void collect_returned();
  [[nodiscard]] std::size_t block_bytes_for(std::size_t bytes) const noexcept;
  [[nodiscard]] PinnedSlot* take_or_pin(Lock& lock, std::size_t block_bytes);
  [[nodiscard]] PinnedSlot* take_idle(SizeClass& blocks) noexcept;
  [[nodiscard]] PinnedSlot* take_any_idle(std::size_t bytes) noexcept;
  void pin_slab(Lock& lock, std::size_t block_bytes);
  /// Makes the oldest block in flight idle if its work has ended, and returns true. Otherwise moves that block to the
  /// back of the queue.
  bool reclaim_oldest(Lock& lock, SizeClass& blocks, SyncMode mode);
  bool reclaim_finished(Lock& lock);
  bool wait_for_one(Lock& lock);
  [[nodiscard]] std::vector<Slab*> idle_slabs() const;
  void unpin_idle(Lock& lock, std::size_t room_wanted);

  Context& context_;
  std::atomic<unsigned> changes_ = 0;  // Counts finished `Unlocked` scopes. Threads wait on this for room.
  // Many threads drop their blocks at the same moment when a batch ends, and would otherwise queue for the lock.
  std::array<ReturnedBlocks, 16> returned_;
  std::mutex mutex_;  // Guards the rest, but is never held while the driver pins or waits.
  PinnedPoolUsage usage_;
  std::map<std::size_t, SizeClass> classes_;
  std::map<Slab*, std::shared_ptr<Slab>> slabs_;
  int unlocked_ = 0;  // How many threads are in an `Unlocked` scope, after which there may be room.
};

}  // namespace cukload::detail
