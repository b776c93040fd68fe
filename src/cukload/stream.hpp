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
  /// As in CUDA, 0 is the lowest and each negative number is higher. A priority beyond the GPU's range is clamped.
  int priority = 0;
  /// Whether this stream and the default stream wait for each other's work.
  bool follows_default_stream = false;
};

/// A queue of work that runs in order. Copies share the stream, and any thread may use them. Dropping a stream doesn't
/// wait.
class CUKLOAD_API Stream {
public:
  explicit Stream(const Device& device, const StreamOptions& options = {});
  /// Wraps the application's own `CUstream` or `cudaStream_t`, or the default stream. That stream must outlive every
  /// copy of the `Stream`, and every buffer allocated from it.
  [[nodiscard]] static Stream borrow(const Device& device, StreamView stream = {});
  /// Deleted, because a temporary `Stream` would be destroyed while still borrowed.
  static Stream borrow(const Device& device, const Stream&& stream) = delete;

  /// Lets a `Stream` be passed wherever a `StreamView` is expected: `{.grid = 4, .block = 256, .stream = stream}`.
  operator StreamView() const noexcept { return native_; }
  /// The `CUstream`.
  [[nodiscard]] CUstream_st* native() const noexcept { return native_; }

  /// This stream's later work starts after the event's mark. The host doesn't wait.
  void wait(const Event& event) const;
  /// This stream's later work starts after the work that is now queued on `other`. The host doesn't wait.
  void wait(const Stream& other) const;
  /// Whether all the stream's work has ended. Doesn't wait.
  [[nodiscard]] bool is_done() const;
  /// Waits for the stream's work. Throws `kernel_fault` if a kernel faulted.
  void synchronize() const;

  /// Allocates uninitialised memory from the driver's pool, for this stream's later work. Dropping the buffer frees it
  /// in this stream's order, so first make this stream wait for any other stream that uses the buffer. Neither
  /// allocating nor freeing blocks the host.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
    return allocate_elements(count, sizeof(T)).template as<T>();
  }

  /// Queues a copy into the first `from.size()` elements. From pinned or managed memory, the call doesn't wait. From
  /// other memory, the call returns once `from` may be changed, so a large copy waits for the stream's earlier work.
  template <class T>
  void upload(const Buffer<T>& to, std::type_identity_t<std::span<const T>> from) const {
    write(to, std::as_bytes(from));
  }
  /// Queues a copy of the first `to.size()` elements. The call waits for the copy, unless `to` is pinned memory.
  template <class T>
  void download(std::type_identity_t<std::span<T>> to, const Buffer<T>& from) const {
    read(std::as_writable_bytes(to), from);
  }
  /// `upload` and `download`, for bytes.
  void write(const Memory& to, std::span<const std::byte> from) const;
  void read(std::span<std::byte> to, const Memory& from) const;

  /// Queues a copy of all of `from` to the start of `to`. The two ranges must not overlap. Doesn't wait.
  void copy(const Memory& to, const Memory& from) const;
  /// Queues setting every element. Doesn't wait.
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
  CUstream_st* native_;  // A copy of the handle, so that a launch reads it without a call.
};

}  // namespace cukload
