#include "runtime/memory/slab.hpp"

#include "runtime/graph/recording.hpp"

#include <map>
#include <shared_mutex>
#include <utility>

namespace cukload::detail {
namespace {

struct SlabDirectory {
  std::shared_mutex mutex;
  std::map<DeviceAddress, Slab*> slabs;
};

/// The directory is never destroyed, since handles in static storage use it at exit.
SlabDirectory& directory() {
  static auto* const all = new SlabDirectory;
  return *all;
}

DeviceAddress address_of(const void* pointer) { return reinterpret_cast<DeviceAddress>(pointer); }

/// The caller holds the directory's lock.
PinnedSlot* find_slot(DeviceAddress address) {
  auto after = directory().slabs.upper_bound(address);
  if (after == directory().slabs.begin()) return nullptr;
  const auto& [start, slab] = *--after;
  const std::span<PinnedSlot> slots = slab->slots();
  const std::size_t index = (address - start) / slots.front().bytes.size();
  return index < slots.size() ? &slots[index] : nullptr;
}

}  // namespace

Slab::Slab(Context& context, std::span<std::byte> memory, std::size_t block_bytes)
    : context_(context), memory_(memory), slots_(memory.size() / block_bytes) {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    slots_[i].slab = this;
    slots_[i].bytes = memory.subspan(i * block_bytes, block_bytes);
  }
  const std::scoped_lock lock(directory().mutex);
  directory().slabs.insert_or_assign(address_of(memory.data()), this);
}

PinnedSlot* Slab::slot_at(const void* address) {
  const std::shared_lock lock(directory().mutex);
  return find_slot(address_of(address));
}

Slab::~Slab() { unregister_addresses(); }

void Slab::unregister_addresses() noexcept {
  if (!std::exchange(is_listed_, false) || is_forked_child()) return;
  const std::scoped_lock lock(directory().mutex);
  directory().slabs.erase(address_of(memory_.data()));
}

void Slab::destroy_events() noexcept {
  for (PinnedSlot& slot : slots_) slot.uses.destroy_events(context_.cuda());
}

void register_block(const std::shared_ptr<PinnedBlock>& block) {
  PinnedSlot& slot = block->slot();
  const std::scoped_lock lock(slot.block_mutex);
  slot.block = block;
}

std::shared_ptr<PinnedBlock> block_at(DeviceAddress address) {
  const std::shared_lock lock(directory().mutex);
  PinnedSlot* const slot = find_slot(address);
  if (slot == nullptr) return nullptr;
  const std::scoped_lock slot_lock(slot->block_mutex);
  return slot->block.lock();
}

void note_use(PinnedSlot& slot, const std::shared_ptr<StreamState>& stream) {
  Context& context = *stream->context();
  if (context.recordings().any() && keep_if_recording(context, stream->handle(), slot.block.lock())) return;
  if (&context == &slot.slab->context()) {
    slot.uses.add(stream);
  } else if (!is_capturing(context, stream->handle())) {
    // The stream belongs to another context, so wait now. Tracking the work with an event would make the block's pool
    // keep that context alive.
    stream->synchronize();
  }
}

}  // namespace cukload::detail
