#pragma once

#include <cukload/export.hpp>
#include <cukload/stream.hpp>

#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace cukload {

namespace detail {
class PinnedBlock;
class PinnedPoolState;
}  // namespace detail

/// Untyped host memory that the GPU copies at full speed, and without the host waiting. Copies share the memory.
/// Dropping the memory while a `Stream` is still copying is safe: the memory isn't reused or unpinned until that copy
/// has ended.
class CUKLOAD_API PinnedMemory {
public:
  PinnedMemory() noexcept = default;

  [[nodiscard]] std::span<std::byte> bytes() const noexcept { return block_ ? bytes_ : std::span<std::byte>(); }

  /// Declares work on `stream` that uses this memory without cukload knowing, such as a kernel that was given the
  /// address, or the application's own copy. Call this after queuing that work. Doesn't wait.
  void used_by(const Stream& stream) const;

protected:
  [[nodiscard]] static PinnedMemory pin_bytes(const Device& device, std::span<std::byte> memory);

private:
  friend struct detail::Access;
  PinnedMemory(std::shared_ptr<detail::PinnedBlock> block, std::span<std::byte> bytes) noexcept
      : block_(std::move(block)), bytes_(bytes) {}

  std::shared_ptr<detail::PinnedBlock> block_;
  std::span<std::byte> bytes_;
};

/// Pinned elements of `T`. A `Pinned` is a contiguous range, so it converts to a span.
template <class T>
class Pinned : public PinnedMemory {
  static_assert(std::is_trivially_copyable_v<T>, "pinned elements are copied as bytes");

public:
  Pinned() noexcept = default;
  /// Pins memory that the caller owns. The memory must outlive every copy of this `Pinned`, and every `Graph` that uses
  /// the memory. Dropping the last such copy or graph waits for the queued work that uses the memory. Pinning may wait
  /// too.
  Pinned(const Device& device, std::span<T> memory) : PinnedMemory(pin_bytes(device, std::as_writable_bytes(memory))) {}

  [[nodiscard]] T* data() const noexcept { return reinterpret_cast<T*>(bytes().data()); }
  [[nodiscard]] std::size_t size() const noexcept { return bytes().size() / sizeof(T); }
  [[nodiscard]] bool empty() const noexcept { return bytes().empty(); }
  [[nodiscard]] T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() const noexcept { return data() + size(); }
  [[nodiscard]] T& operator[](std::size_t index) const noexcept { return data()[index]; }

private:
  friend class PinnedPool;
  explicit Pinned(PinnedMemory memory) noexcept : PinnedMemory(std::move(memory)) {}
};

template <class Range>
Pinned(const Device&, Range& memory) -> Pinned<std::remove_pointer_t<decltype(std::data(memory))>>;

/// Fields are only ever appended.
struct PinnedPoolOptions {
  std::size_t max_bytes = std::size_t{256} << 20U;  ///< The most that the pool ever has pinned at once.
};

/// Fields are only ever appended.
struct PinnedPoolUsage {
  std::size_t max_bytes = 0;
  std::size_t pinned_bytes = 0;  ///< Taken from the driver: held, in flight or idle.
  std::size_t held_bytes = 0;    ///< In blocks that have been handed out and not yet dropped.
  std::size_t peak_bytes = 0;    ///< The most that `pinned_bytes` has been.
};

/// Keeps pinned blocks for reuse, since pinning takes milliseconds. A pool pins nothing before its first allocation.
/// Copies share the pool, its blocks keep it alive, and any thread may use it.
class CUKLOAD_API PinnedPool {
public:
  explicit PinnedPool(const Device& device, const PinnedPoolOptions& options = {});
  /// The pool through which the device's context stages large copies. The application may use it too.
  [[nodiscard]] static PinnedPool of(const Device& device);

  /// Allocates uninitialised elements. When the pool is full, waits for dropped blocks that are still in flight. Throws
  /// `out_of_memory` if the blocks that are still held leave no room.
  template <class T>
  [[nodiscard]] Pinned<T> allocate(std::size_t count) const {
    return Pinned<T>(allocate_elements(count, sizeof(T)));
  }

  [[nodiscard]] PinnedPoolUsage usage() const;
  /// Unpins the idle blocks. May wait for the context's queued work.
  void trim() const;

private:
  friend struct detail::Access;
  explicit PinnedPool(std::shared_ptr<detail::PinnedPoolState> state) noexcept;
  [[nodiscard]] PinnedMemory allocate_elements(std::size_t count, std::size_t element_size) const;

  std::shared_ptr<detail::PinnedPoolState> state_;
};

}  // namespace cukload
