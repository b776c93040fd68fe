#pragma once

#include <cukload/buffer.hpp>
#include <cukload/detail/argument.hpp>
#include <cukload/export.hpp>
#include <cukload/signature.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace cukload {

/// A kernel's arguments, gathered at run time. A launch checks them like any other arguments. The list holds a copy of
/// each value, and keeps each buffer alive.
class CUKLOAD_API ArgumentList {
public:
  /// Appends anything that `Kernel::launch` takes.
  template <class T>
  ArgumentList& add(const T& value) {
    if constexpr (std::is_base_of_v<Memory, T>) buffers_.push_back(value);
    if constexpr (std::is_same_v<T, TensorMap>) buffers_.push_back(value.memory());
    return append(detail::Argument::of(value));
  }

  /// Appends a value that is already laid out as the kernel expects. Only its size is checked.
  ArgumentList& add_bytes(std::span<const std::byte> bytes);

  [[nodiscard]] std::size_t size() const noexcept { return arguments_.size(); }

private:
  friend struct detail::Access;
  ArgumentList& append(detail::Argument argument);

  std::vector<detail::Argument> arguments_;
  std::vector<Memory> buffers_;
  std::vector<std::shared_ptr<const std::vector<std::byte>>> structs_;  // Shared, so that copies stay valid.
};

/// Checks arguments as a launch would, but with no GPU. Throws `bad_argument`, naming the parameter.
CUKLOAD_API void check_arguments(const KernelInfo& kernel, const ArgumentList& arguments);

}  // namespace cukload
