#pragma once

#include "runtime/context.hpp"
#include "runtime/memory/stream_uses.hpp"

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace cukload::detail {

class PinnedBlock;
class Slab;

/// The place of one block in a slab.
struct PinnedSlot {
  Slab* slab = nullptr;
  std::span<std::byte> bytes{};
  std::weak_ptr<PinnedBlock> block{};
  std::mutex block_mutex{};  ///< For those who find the slot by an address, and don't hold its block.
  StreamUses uses{};
  PinnedSlot* next_returned = nullptr;  ///< Links the blocks that wait for their pool to take them back.
};

/// A range of pinned memory, cut into equal blocks. The slab's owner pins and unpins the memory.
class Slab {
public:
  Slab(Context& context, std::span<std::byte> memory, std::size_t block_bytes);
  Slab(const Slab&) = delete;
  Slab(Slab&&) = delete;
  Slab& operator=(const Slab&) = delete;
  Slab& operator=(Slab&&) = delete;
  ~Slab();

  /// The slot that holds this address, in any of the process's slabs; or null. Concurrent lookups don't block each
  /// other.
  [[nodiscard]] static PinnedSlot* slot_at(const void* address);

  /// Removes the slab from the lookups by address. Call this before unpinning, since another thread may then get the
  /// same addresses.
  void unregister_addresses() noexcept;
  /// The context must be current.
  void destroy_events() noexcept;

  [[nodiscard]] Context& context() const noexcept { return context_; }
  [[nodiscard]] std::span<std::byte> memory() const noexcept { return memory_; }
  [[nodiscard]] std::span<PinnedSlot> slots() noexcept { return slots_; }

private:
  Context& context_;
  std::span<std::byte> memory_;
  std::vector<PinnedSlot> slots_;
  bool is_listed_ = true;
};

/// What the copies of a `PinnedMemory` share. Its destructor gives the slot back.
class PinnedBlock {
public:
  explicit PinnedBlock(PinnedSlot& slot) noexcept : slot_(slot) {}
  PinnedBlock(const PinnedBlock&) = delete;
  PinnedBlock(PinnedBlock&&) = delete;
  PinnedBlock& operator=(const PinnedBlock&) = delete;
  PinnedBlock& operator=(PinnedBlock&&) = delete;
  virtual ~PinnedBlock() = default;

  [[nodiscard]] PinnedSlot& slot() const noexcept { return slot_; }

private:
  PinnedSlot& slot_;
};

/// Lets copies and graphs find a new block by its address.
void register_block(const std::shared_ptr<PinnedBlock>& block);
/// Null if no block that is held has this address.
[[nodiscard]] std::shared_ptr<PinnedBlock> block_at(DeviceAddress address);

/// Keeps a block from reuse until the stream's work so far has ended, or for the life of the graph being recorded.
void note_use(PinnedSlot& slot, const std::shared_ptr<StreamState>& stream);

}  // namespace cukload::detail
