#pragma once

#include <cukload/signature.hpp>

#include "image/arguments/scalar.hpp"

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace cukload::job {

/// Extents in C order. With none, an array holds one number.
using Shape = std::vector<std::size_t>;

/// The most extents that an array in a file may have.
inline constexpr std::size_t max_file_dimensions = 64;

/// The product of the extents.
[[nodiscard]] std::size_t count_of(const Shape& shape) noexcept;

/// "512x512"; "1" for no extents.
[[nodiscard]] std::string shape_text(const Shape& shape);

/// The limit on an array, and on all of a launch's arrays together: the machine's physical memory.
[[nodiscard]] std::size_t max_array_bytes() noexcept;

/// The bytes in an array of that type and shape. Throws `bad_argument` past `max_array_bytes()`.
[[nodiscard]] std::size_t checked_bytes(Scalar type, const Shape& shape);

/// Numbers of one type in host memory, in C order. It can be moved but not copied, because it may be huge.
class Array {
public:
  Array() = default;

  /// Both throw as `checked_bytes` does, and neither touches the memory.
  [[nodiscard]] static Array uninitialized(Scalar type, Shape shape);
  [[nodiscard]] static Array zeros(Scalar type, Shape shape);
  /// A flat copy of `bytes`, which must hold a whole number of `type`.
  [[nodiscard]] static Array from_bytes(Scalar type, std::span<const std::byte> bytes);

  [[nodiscard]] Scalar type() const noexcept { return type_; }
  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  /// How many numbers it holds.
  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  [[nodiscard]] std::span<std::byte> bytes() noexcept { return {data_.get(), count_ * detail::size_of(type_)}; }
  [[nodiscard]] std::span<const std::byte> bytes() const noexcept {
    return {data_.get(), count_ * detail::size_of(type_)};
  }

  [[nodiscard]] detail::Number at(std::size_t index) const noexcept;
  /// `number` must have the array's type.
  void set(std::size_t index, detail::Number number) noexcept;

private:
  struct Free {
    void operator()(std::byte* data) const noexcept { std::free(data); }
  };

  Array(Scalar type, Shape shape, bool zeroed);

  Scalar type_ = Scalar::u8;
  Shape shape_{0};
  std::size_t count_ = 0;
  std::unique_ptr<std::byte, Free> data_;
};

/// The same numbers in another type. Throws `bad_argument`, with the index of the first that doesn't fit.
[[nodiscard]] Array converted(const Array& array, Scalar to);

}  // namespace cukload::job
