#pragma once

#include <cukload/export.hpp>
#include <cukload/native.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace cukload {

namespace detail {
class Context;
struct Access;
struct Argument;
}  // namespace detail

template <class T>
class Buffer;

/// Untyped device memory. Copies share the memory, and the last copy frees it. Freeing is safe with launches still
/// queued, and doesn't wait for them. `read` and `write` wait for the whole context, which invalidates a stream capture
/// that the application began itself. A `Stream`'s copies leave such a capture valid.
class CUKLOAD_API Memory {
public:
  /// An empty `Memory`, with a null address and no bytes. A `Memory` that was moved from is empty too.
  Memory() noexcept = default;

  [[nodiscard]] DeviceAddress native() const noexcept { return context_ ? address_ : 0; }
  [[nodiscard]] std::size_t size_bytes() const noexcept { return context_ ? bytes_ : 0; }

  /// Overwrites the bytes from `offset` on. Waits for the context's queued work, then for the copy.
  void write(std::span<const std::byte> from, std::size_t offset = 0) const;
  /// Reads the bytes from `offset` on. Waits for the context's queued work, then for the copy.
  void read(std::span<std::byte> into, std::size_t offset = 0) const;

  /// A view of part of this memory, which keeps the whole allocation alive. Throws `bad_argument` if the part is out of
  /// range.
  [[nodiscard]] Memory view_bytes(std::size_t offset, std::size_t bytes) const {
    return view_elements(offset, bytes, 1);
  }

  /// The same memory as elements of `T`. Throws unless the size is a whole number of elements.
  template <class T>
  [[nodiscard]] Buffer<T> as() const {
    require_whole_elements(sizeof(T));
    return Buffer<T>(*this);
  }

protected:
  [[nodiscard]] Memory view_elements(std::size_t first, std::size_t count, std::size_t element_size) const;

private:
  friend struct detail::Access;
  friend struct detail::Argument;
  Memory(std::shared_ptr<detail::Context> context, DeviceAddress address, std::size_t bytes) noexcept
      : context_(std::move(context)), address_(address), bytes_(bytes) {}
  void require_whole_elements(std::size_t element_size) const;

  std::shared_ptr<detail::Context> context_;  // Shares ownership with the allocation or module.
  DeviceAddress address_ = 0;
  std::size_t bytes_ = 0;
};

/// Device memory that holds elements of `T`. A buffer is passed to a kernel as a `T*`.
template <class T>
class Buffer : public Memory {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

public:
  Buffer() noexcept = default;

  [[nodiscard]] std::size_t size() const noexcept { return size_bytes() / sizeof(T); }
  [[nodiscard]] bool empty() const noexcept { return size_bytes() == 0; }
  /// The device pointer, which the host must not dereference.
  [[nodiscard]] T* data() const noexcept {
    return reinterpret_cast<T*>(native());  // NOLINT(performance-no-int-to-ptr)
  }

  /// A view of `count` elements from `first` on, which keeps the whole allocation alive. Throws `bad_argument` if the
  /// elements are out of range.
  [[nodiscard]] Buffer view(std::size_t first, std::size_t count) const {
    return Buffer(view_elements(first, count, sizeof(T)));
  }
  /// The elements from `first` to the end.
  [[nodiscard]] Buffer view(std::size_t first) const { return view(first, first < size() ? size() - first : 0); }

  /// Overwrites the first `values.size()` elements. Waits, as `write` does.
  void upload(std::span<const T> values) const { write(std::as_bytes(values)); }
  /// Reads the first `into.size()` elements. Waits, as `read` does.
  void download(std::span<T> into) const { read(std::as_writable_bytes(into)); }

  /// Reads every element. Waits first, so the values include the results of all launches made so far, on any stream.
  [[nodiscard]] std::vector<T> download() const {
    if constexpr (std::is_same_v<T, bool>) {
      const auto bytes = as<unsigned char>().download();
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> values(size());
      download(values);
      return values;
    }
  }

private:
  friend class Memory;
  explicit Buffer(Memory memory) noexcept : Memory(std::move(memory)) {}
};

}  // namespace cukload
