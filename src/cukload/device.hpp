#pragma once

#include <cukload/buffer.hpp>
#include <cukload/compile.hpp>
#include <cukload/costs.hpp>
#include <cukload/device_info.hpp>
#include <cukload/export.hpp>
#include <cukload/image.hpp>
#include <cukload/input.hpp>
#include <cukload/module.hpp>
#include <cukload/native.hpp>
#include <cukload/source.hpp>

#include <cstddef>
#include <filesystem>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>

namespace cukload {

/// A GPU with a context. Copies share it, and so does everything made from it. Any thread may use it,
/// and each call leaves that thread's current context as it was.
class CUKLOAD_API Device {
public:
  /// Device 0 and its primary context, which the CUDA runtime uses too. Throws `unavailable` without a GPU.
  Device();
  /// `compiler` is what `load` compiles source with.
  explicit Device(int ordinal, Compiler compiler = {});

  /// Works in the application's own `CUcontext`, which must outlive everything made from this device.
  [[nodiscard]] static Device borrow(CUctx_st* context, Compiler compiler = {});

  /// Loads a file of any kind, a `Source`, an `Image` or an `Object`. Whatever isn't machine code yet is
  /// first built for this GPU, through the compiler's cache. It may wait for the context's running kernels.
  [[nodiscard]] Module load(const Input& input, const CompileOptions& options = {}) const;

  /// Uninitialised memory for `count` elements. It doesn't wait, but dropping the last copy does.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
    return allocate_elements(count, sizeof(T)).as<T>();
  }

  /// Device memory that the application owns, as from `cudaMalloc`, and keeps for as long as it is in use.
  template <class T>
  [[nodiscard]] Buffer<T> view(T* memory, std::size_t count) const {
    return view_elements(reinterpret_cast<DeviceAddress>(memory), count, sizeof(T)).template as<T>();
  }

  /// A new buffer that holds a copy of a vector, array or span. Waits for the copy alone.
  template <class Range>
  [[nodiscard]] auto upload(const Range& values) const {
    using T = std::remove_cvref_t<decltype(*std::data(values))>;
    return upload_bytes(std::as_bytes(std::span(std::data(values), std::size(values)))).template as<T>();
  }

  /// Waits for all the context's queued work. Throws `kernel_fault` if a kernel faulted.
  /// Like any wait for the context, it spoils a stream capture that the application began itself.
  void synchronize() const;

  [[nodiscard]] const DeviceInfo& info() const noexcept;
  /// `driver_init` and `context`, as far as cukload paid for them; then the context's first `allocate`,
  /// `upload`, `first_wait` and `download`, once they have happened. It doesn't wait.
  [[nodiscard]] Costs costs() const;
  /// The `CUcontext`.
  [[nodiscard]] CUctx_st* native() const noexcept;

private:
  friend struct detail::Access;
  Device(std::shared_ptr<detail::Context> context, Compiler compiler) noexcept;
  [[nodiscard]] Memory allocate_elements(std::size_t count, std::size_t element_size) const;
  [[nodiscard]] Memory view_elements(DeviceAddress address, std::size_t count, std::size_t element_size) const;
  [[nodiscard]] Memory upload_bytes(std::span<const std::byte> bytes) const;

  std::shared_ptr<detail::Context> context_;
  Compiler compiler_;
};

/// Makes a device's context current on this thread while it lives, and then puts back what was. No call needs
/// that, but each is quicker for not switching contexts itself. It must end on the thread where it began.
class CUKLOAD_API CurrentContext {
public:
  explicit CurrentContext(const Device& device);
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext(CurrentContext&&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  CurrentContext& operator=(CurrentContext&&) = delete;
  ~CurrentContext();

private:
  std::shared_ptr<detail::Context> context_;
};

}  // namespace cukload
