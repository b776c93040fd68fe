#pragma once

#include <cukload/buffer.hpp>
#include <cukload/costs.hpp>
#include <cukload/export.hpp>
#include <cukload/image.hpp>
#include <cukload/kernel.hpp>
#include <cukload/native.hpp>
#include <cukload/warm_up.hpp>

#include <memory>
#include <span>
#include <string_view>

namespace cukload {

namespace detail {
class ModuleSet;
class ModuleState;
struct Access;
}  // namespace detail

/// An image loaded into a context. The module is unloaded after its last copy, kernel and global are gone. Dropping
/// them is safe with launches still queued, and doesn't wait. Looking up a name may wait, because code is loaded
/// lazily.
///
/// A library or program often holds several modules, one for each source. Each module is then loaded when one of its
/// kernels or globals is first asked for. If several modules have the same name in them, add the module's number:
/// "scale@2".
class CUKLOAD_API Module {
public:
  /// Finds a kernel as `Image::kernel` does. The lookup never compiles, so instantiate templates when loading.
  [[nodiscard]] Kernel kernel(std::string_view name) const;

  /// The single module that holds a kernel and the globals that the kernel uses. For a file with one module, the result
  /// is this module.
  [[nodiscard]] Module holding(std::string_view kernel) const;

  /// A `__device__` or `__constant__` variable's memory.
  [[nodiscard]] Memory global(std::string_view name) const;

  /// A variable's memory as elements of `T`. If the image has the variable's type, `T` is checked against that type.
  template <class T>
  [[nodiscard]] Buffer<T> global(std::string_view name) const {
    return global_as(name, detail::Argument::pointer_to<T>(0, nullptr)).template as<T>();
  }

  /// The value of a variable of type `T`. Waits for the context's queued work.
  template <class T>
  [[nodiscard]] T get(std::string_view name) const {
    T value{};
    read_global(name, detail::Argument::of(value), std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  /// Sets a variable, checking and converting `value` as a launch does. Waits for queued work.
  template <class T>
  void set(std::string_view name, const T& value) const {
    write_global(name, detail::Argument::of(value));
  }

  /// Does `Kernel::warm_up` for each kernel, and adds up the steps of each kind. In a file of several modules, only the
  /// modules loaded so far are warmed up.
  WarmUp warm_up(const WarmUpOptions& options = {}) const;  // NOLINT(modernize-use-nodiscard): the report is optional.

  /// The image that was loaded, which for a fatbin is the chosen member. Throws `ambiguous` if the file has several
  /// modules: choose a module with `holding`.
  [[nodiscard]] const Image& image() const;
  /// The device's and the image's costs, then `module_load`. Doesn't wait.
  [[nodiscard]] Costs costs() const;
  /// The `CUmodule`. Like `image`, throws if the file has several modules.
  [[nodiscard]] CUmod_st* native() const;

private:
  friend struct detail::Access;
  explicit Module(std::shared_ptr<detail::ModuleState> state) noexcept;
  explicit Module(std::shared_ptr<detail::ModuleSet> set) noexcept;
  [[nodiscard]] Memory global_as(std::string_view name, const detail::Argument& pointer) const;
  void read_global(std::string_view name, const detail::Argument& like, std::span<std::byte> into) const;
  void write_global(std::string_view name, const detail::Argument& value) const;

  std::shared_ptr<detail::ModuleState> state_;  // Null if `set_` has several modules.
  std::shared_ptr<detail::ModuleSet> set_;
};

}  // namespace cukload
