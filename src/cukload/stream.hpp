#pragma once

#include <cukload/buffer.hpp>
#include <cukload/event.hpp>
#include <cukload/export.hpp>
#include <cukload/native.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace cukload {

namespace detail {
class StreamState;
}  // namespace detail

/// Fields are only ever appended.
struct StreamOptions {
  /// As in CUDA, 0 is the lowest and each negative number is higher. The GPU's highest stands for any beyond it.
  int priority = 0;
  /// Its work and the default stream's wait for each other.
  bool follows_default_stream = false;
};

/// A queue of work that runs in order. Copies share it, and any thread may use it. Dropping it doesn't wait.
class CUKLOAD_API Stream {
public:
  explicit Stream(const Device& device, const StreamOptions& options = {});
  /// The application's own `CUstream` or `cudaStream_t`, or the default stream. It must outlive every copy of
  /// this, and whatever was allocated from it.
  [[nodiscard]] static Stream borrow(const Device& device, StreamView stream = {});
  /// A temporary would end before what borrows it.
  static Stream borrow(const Device& device, const Stream&& stream) = delete;

  /// So that it goes wherever a stream is asked for: `{.grid = 4, .block = 256, .stream = stream}`.
  operator StreamView() const noexcept { return native_; }
  /// The `CUstream`.
  [[nodiscard]] CUstream_st* native() const noexcept { return native_; }

  /// Later work here starts after the event's mark. The host doesn't wait.
  void wait(const Event& event) const;
  /// Later work here starts after what `other` holds now. The host doesn't wait.
  void wait(const Stream& other) const;
  /// Whether all its work has ended. It doesn't wait.
  [[nodiscard]] bool is_done() const;
  /// Waits for its work. Throws `kernel_fault` if a kernel faulted.
  void synchronize() const;

  /// Uninitialised memory from the driver's pool, for this stream's later work. Dropping it frees it in the
  /// stream's order, so work on another stream must have been waited for by then. Neither step waits.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
    return allocate_elements(count, sizeof(T)).template as<T>();
  }

  /// Queues a copy into the first `from.size()` elements. From pinned or managed memory it doesn't wait.
  /// From other memory it returns once `from` may be changed, which for a large copy is after the stream's earlier
  /// work.
  template <class T>
  void upload(const Buffer<T>& to, std::type_identity_t<std::span<const T>> from) const {
    write(to, std::as_bytes(from));
  }
  /// Queues a copy of the first `to.size()` elements. Into pinned memory it doesn't wait; into other memory it does.
  template <class T>
  void download(std::type_identity_t<std::span<T>> to, const Buffer<T>& from) const {
    read(std::as_writable_bytes(to), from);
  }
  /// `upload` and `download`, for bytes.
  void write(const Memory& to, std::span<const std::byte> from) const;
  void read(std::span<std::byte> to, const Memory& from) const;

  /// Queues a copy of all of `from` to the start of `to`. They may not overlap. It doesn't wait.
  void copy(const Memory& to, const Memory& from) const;
  /// Queues setting every element. It doesn't wait.
  template <class T>
  void fill(const Buffer<T>& to, const std::type_identity_t<T>& value) const {
    fill_with(to, std::as_bytes(std::span(&value, 1)));
  }

private:
  friend struct detail::Access;
  explicit Stream(std::shared_ptr<detail::StreamState> state) noexcept;
  [[nodiscard]] Memory allocate_elements(std::size_t count, std::size_t element_size) const;
  void fill_with(const Memory& to, std::span<const std::byte> element) const;

  std::shared_ptr<detail::StreamState> state_;
  CUstream_st* native_;  // Here too, so that a launch reads it without a call.
};

}  // namespace cukload
