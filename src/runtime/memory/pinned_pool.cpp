#include "runtime/memory/pinned_pool.hpp"

#include "runtime/spin_then_lock.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>

namespace cukload::detail {
namespace {

constexpr std::size_t smallest_block = 256;
/// Small blocks share a slab of this size, because pinning less takes nearly as long.
constexpr std::size_t slab_bytes = std::size_t{1} << 20U;
/// A shared slab is at most this fraction of the pool, so that a few small blocks of different sizes can't fill a small
/// pool with their slabs.
constexpr std::size_t fewest_slabs = 32;
/// How many blocks in flight are checked for reuse before more memory is pinned.
constexpr std::size_t most_queried = 8;

void unpin(Slab& slab) noexcept {
  slab.unregister_addresses();
  slab.destroy_events();
  slab.context().cuda().cuMemFreeHost(slab.memory().data());
}

}  // namespace

/// Drops the pool's lock for a driver call, and tells threads that find no room that there may soon be some.
class PinnedPoolState::Unlocked {
public:
  Unlocked(PinnedPoolState& pool, Lock& lock) : pool_(pool), lock_(lock) {
    ++pool_.unlocked_;
    lock_.unlock();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked(Unlocked&&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  Unlocked& operator=(Unlocked&&) = delete;
  ~Unlocked() {
    lock_.lock();
    --pool_.unlocked_;
    ++pool_.changes_;
    pool_.changes_.notify_all();
  }

private:
  PinnedPoolState& pool_;
  Lock& lock_;
};

PinnedPoolState::~PinnedPoolState() {
  if (slabs_.empty()) return;
  context_.release([this] {
    for (const auto& entry : slabs_) unpin(*entry.second);
  });
}

std::size_t PinnedPoolState::block_bytes_for(std::size_t bytes) const noexcept {
  // Four sizes to each doubling waste at most a fifth of a block.
  const std::size_t step = std::max(smallest_block, std::bit_floor(bytes) / 4);
  return bytes + std::min((step - bytes % step) % step, usage_.max_bytes - bytes);
}

PinnedSlot* PinnedPoolState::take_idle(SizeClass& blocks) noexcept {
  if (blocks.idle.empty()) return nullptr;
  PinnedSlot* slot = blocks.idle.back();
  blocks.idle.pop_back();
  usage_.held_bytes += slot->bytes.size();
  return slot;
}

PinnedSlot* PinnedPoolState::take_any_idle(std::size_t bytes) noexcept {
  for (auto larger = classes_.lower_bound(bytes); larger != classes_.end(); ++larger) {
    if (PinnedSlot* slot = take_idle(larger->second)) return slot;
  }
  return nullptr;
}

void PinnedPoolState::pin_slab(Lock& lock, std::size_t block_bytes) {
  const std::size_t most =
      std::min({slab_bytes, usage_.max_bytes / fewest_slabs, usage_.max_bytes - usage_.pinned_bytes});
  // A block of an unrounded size gets its own slab, since any block after it would be misaligned.
  const std::size_t blocks = block_bytes % smallest_block == 0 ? std::max<std::size_t>(1, most / block_bytes) : 1;
  const std::size_t bytes = blocks * block_bytes;
  std::shared_ptr<Slab> slab;
  usage_.pinned_bytes += bytes;
  try {
    const Unlocked unlocked(*this, lock);
    const Context::CaptureSafeScope scope(context_);
    void* memory = nullptr;
    const CUresult result = context_.cuda().cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_PORTABLE);
    if (result != CUDA_SUCCESS) context_.fail(result, fmt::format("pin {} of host memory", byte_size(bytes)));
    slab = std::make_shared<Slab>(context_, std::span(static_cast<std::byte*>(memory), bytes), block_bytes);
  } catch (...) {
    usage_.pinned_bytes -= bytes;
    throw;
  }
  usage_.peak_bytes = std::max(usage_.peak_bytes, usage_.pinned_bytes);
  slabs_.emplace(slab.get(), slab);
  for (PinnedSlot& slot : slab->slots()) classes_[block_bytes].idle.push_back(&slot);
}

bool PinnedPoolState::reclaim_oldest(Lock& lock, SizeClass& blocks, SyncMode mode) {
  if (blocks.in_flight.empty()) return false;
  PinnedSlot* slot = blocks.in_flight.front();
  blocks.in_flight.pop_front();
  bool has_ended = false;
  try {
    const Unlocked unlocked(*this, lock);
    if (mode == SyncMode::wait) slot->uses.wait(context_);
    has_ended = slot->uses.have_ended(context_);
  } catch (...) {
    blocks.in_flight.push_back(slot);
    throw;
  }
  if (has_ended) {
    blocks.idle.push_back(slot);
  } else {
    blocks.in_flight.push_back(slot);
  }
  return has_ended;
}

bool PinnedPoolState::reclaim_finished(Lock& lock) {
  bool any = false;
  for (auto& [bytes, blocks] : classes_) {
    for (std::size_t left = blocks.in_flight.size(); left > 0; --left)
      any |= reclaim_oldest(lock, blocks, SyncMode::query);
  }
  return any;
}

bool PinnedPoolState::wait_for_one(Lock& lock) {
  return std::ranges::any_of(classes_, [&](auto& entry) { return reclaim_oldest(lock, entry.second, SyncMode::wait); });
}

std::vector<Slab*> PinnedPoolState::idle_slabs() const {
  std::map<Slab*, std::size_t> idle_slots;
  std::vector<Slab*> slabs;
  for (const auto& [bytes, blocks] : classes_) {
    for (const PinnedSlot* slot : blocks.idle) {
      if (++idle_slots[slot->slab] == slot->slab->slots().size()) slabs.push_back(slot->slab);
    }
  }
  return slabs;
}

void PinnedPoolState::unpin_idle(Lock& lock, std::size_t room_wanted) {
  const Context::CaptureSafeScope scope(context_);
  std::vector<std::shared_ptr<Slab>> leaving;
  std::size_t bytes = 0;
  for (Slab* slab : idle_slabs()) {
    if (usage_.max_bytes - usage_.pinned_bytes + bytes >= room_wanted) break;
    bytes += slab->memory().size();
    std::erase_if(classes_[slab->slots().front().bytes.size()].idle,
                  [&](const PinnedSlot* slot) { return slot->slab == slab; });
    leaving.push_back(std::move(slabs_.extract(slab).mapped()));
  }
  {
    const Unlocked unlocked(*this, lock);
    for (const auto& slab : leaving) unpin(*slab);
  }
  usage_.pinned_bytes -= bytes;
}

PinnedSlot* PinnedPoolState::take_or_pin(Lock& lock, std::size_t block_bytes) {
  SizeClass& blocks = classes_[block_bytes];
  if (blocks.idle.empty()) collect_returned();
  for (std::size_t left = std::min(most_queried, blocks.in_flight.size()); left > 0 && blocks.idle.empty(); --left) {
    reclaim_oldest(lock, blocks, SyncMode::query);
  }
  if (blocks.idle.empty() && block_bytes <= usage_.max_bytes - usage_.pinned_bytes) pin_slab(lock, block_bytes);
  return take_idle(blocks);
}

PinnedSlot& PinnedPoolState::take(std::size_t bytes) {
  refuse_forked_child();
  ReturnedBlocks& returned = returned_by_this_thread();
  PinnedSlot* spare = returned.spare.exchange(nullptr);
  if (spare == nullptr) spare = returned.pop();
  if (spare != nullptr) {
    if (bytes <= spare->bytes.size() && block_bytes_for(bytes) == spare->bytes.size()) return *spare;
    returned.push(*spare);
  }

  Lock lock = spin_then_lock(mutex_);
  while (bytes <= usage_.max_bytes) {
    const std::size_t block_bytes = block_bytes_for(bytes);
    if (PinnedSlot* slot = take_or_pin(lock, block_bytes)) return *slot;
    // Unpinning waits for all the context's work, so first wait for a block of this size.
    if (reclaim_finished(lock) || reclaim_oldest(lock, classes_[block_bytes], SyncMode::wait)) continue;
    if (!idle_slabs().empty()) {
      unpin_idle(lock, block_bytes);
      continue;
    }
    if (PinnedSlot* slot = take_any_idle(bytes)) return *slot;
    if (wait_for_one(lock)) continue;
    if (unlocked_ > 0) {
      const unsigned seen = changes_;
      lock.unlock();
      changes_.wait(seen);
      lock.lock();
      continue;
    }
    // As a last resort, pin the exact size, which may fit where the rounded size doesn't.
    if (bytes > usage_.max_bytes - usage_.pinned_bytes) break;
    pin_slab(lock, bytes);
    return *take_idle(classes_[bytes]);
  }
  fail(ErrorCode::out_of_memory,
       "can't take {} from a pinned pool of {}: {} is held, and {} is free to pin. Drop some blocks, or make a pool "
       "with a larger max_bytes",
       byte_size(bytes), byte_size(usage_.max_bytes), byte_size(usage_.held_bytes),
       byte_size(usage_.max_bytes - usage_.pinned_bytes));
}

PinnedSlot* PinnedPoolState::try_take(std::size_t bytes) {
  Lock lock(mutex_);
  try {
    return bytes <= usage_.max_bytes ? take_or_pin(lock, block_bytes_for(bytes)) : nullptr;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    return nullptr;
  }
}

void PinnedPoolState::give_back(PinnedSlot& slot) noexcept {
  if (is_forked_child()) return;
  if (slot.uses.close()) {
    ReturnedBlocks& returned = returned_by_this_thread();
    slot.next_returned = nullptr;
    if (PinnedSlot* earlier = returned.spare.exchange(&slot)) returned.push(*earlier);
    return;
  }
  const Lock lock = spin_then_lock(mutex_);
  usage_.held_bytes -= slot.bytes.size();
  try {
    classes_[slot.bytes.size()].in_flight.push_back(&slot);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the block stays unused until the pool goes.
  }
}

void PinnedPoolState::ReturnedBlocks::push(PinnedSlot& slot) noexcept {
  slot.next_returned = top.load();
  while (!top.compare_exchange_weak(slot.next_returned, &slot)) {
  }
}

PinnedSlot* PinnedPoolState::ReturnedBlocks::pop() noexcept {
  const std::scoped_lock lock(taking);
  PinnedSlot* first = top.load();
  while (first != nullptr && !top.compare_exchange_weak(first, first->next_returned)) {
  }
  return first;
}

PinnedPoolState::ReturnedBlocks& PinnedPoolState::returned_by_this_thread() noexcept {
  static std::atomic<std::size_t> threads = 0;
  thread_local const std::size_t thread = threads++;
  return returned_.at(thread % returned_.size());
}

void PinnedPoolState::collect_returned() {
  for (ReturnedBlocks& returned : returned_) {
    const std::scoped_lock lock(returned.taking);
    for (std::atomic<PinnedSlot*>* first : {&returned.spare, &returned.top}) {
      if (first->load() == nullptr) continue;
      // NOLINTNEXTLINE(misc-const-correctness): the list of idle slots needs them mutable.
      for (PinnedSlot* slot = first->exchange(nullptr); slot != nullptr; slot = slot->next_returned) {
        usage_.held_bytes -= slot->bytes.size();
        classes_[slot->bytes.size()].idle.push_back(slot);
      }
    }
  }
}

PinnedPoolUsage PinnedPoolState::usage() {
  refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  collect_returned();
  return usage_;
}

void PinnedPoolState::trim() {
  refuse_forked_child();
  Lock lock(mutex_);
  collect_returned();
  reclaim_finished(lock);
  unpin_idle(lock, usage_.max_bytes);
}

}  // namespace cukload::detail
