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

/// A GPU with a context. Copies of a device, and everything made from them, share the context. Any thread may use a
/// device, and each call leaves that thread's current context unchanged.
class CUKLOAD_API Device {
public:
  /// Device 0 and its primary context, which the CUDA runtime uses too. Throws `unavailable` without a GPU.
  Device();
  /// `compiler` is what `load` compiles source with.
  explicit Device(int ordinal, Compiler compiler = {});

  /// Works in the application's own `CUcontext`, which must outlive everything made from this device.
  [[nodiscard]] static Device borrow(CUctx_st* context, Compiler compiler = {});

  /// Loads a file of any kind, a `Source`, an `Image` or an `Object`. Whatever isn't machine code yet is first built
  /// for this GPU, through the compiler's cache. The driver makes the load, and every stream, wait for the running
  /// kernels.
  [[nodiscard]] Module load(const Input& input, const CompileOptions& options = {}) const;

  /// Compiles the jobs in parallel, and then loads them and looks up all their kernels, so that the streams wait only
  /// once. Each input must make one module. If a job fails to compile, its error is thrown and nothing is loaded.
  [[nodiscard]] std::vector<Module> load_all(const std::vector<CompileJob>& jobs) const;

  /// Uninitialised memory for `count` elements. Dropping the buffer is safe with work queued, and doesn't wait.
  /// Allocating waits only if it needs the memory of dropped buffers.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
    return allocate_elements(count, sizeof(T)).as<T>();
  }

  /// Wraps device memory that the application owns, such as memory from `cudaMalloc`. The application must keep the
  /// memory allocated while it is in use.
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

  /// Waits for all the context's queued work, and frees the buffers that were dropped. Throws `kernel_fault` if a
  /// kernel faulted. Like any wait for the context, this call invalidates a stream capture that the application began
  /// itself.
  void synchronize() const;

  [[nodiscard]] const DeviceInfo& info() const noexcept;
  /// The costs of `driver_init` and `context`, as far as cukload paid for them, followed by the context's first
  /// `allocate`, `upload`, `first_wait` and `download` once they have happened. Doesn't wait.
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

/// Makes a device's context current on this thread, and restores the previous context on destruction. Using it is
/// optional: calls inside its scope are quicker, because they don't have to switch contexts. It must be destroyed on
/// the thread that created it.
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
