#pragma once

// The words that stand for an array: generators, lists and files.

#include "image/arguments/scalar.hpp"
#include "job/values/array.hpp"
#include "job/values/files/data_file.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace cukload::job {

/// The type of one element of an array. Unknown parts are `none` or 0.
struct ElementType {
  Scalar type = Scalar::none;
  std::size_t size = 0;     ///< 16 for a `float4`.
  std::string_view name{};  ///< The parameter's, which picks one of a file's arrays.
  bool converts = true;     ///< If false, a file's numbers keep the file's type.
};

/// Whether the text starts with a generator's name, as "rand:10" does.
[[nodiscard]] bool is_generator(std::string_view text) noexcept;

/// An array that has been read and checked. A generated one takes no memory until it is made, and can be resized.
class ArrayRecipe {
public:
  /// Reads `zeros:N`, `empty:N`, `ones:N`, `full:N:V`, `iota:N`, `rand:N[:LO..HI]`, `randn:N`, a list, or a file under
  /// `folder`. Throws `bad_argument` with the cause alone, or what reading the file throws.
  ArrayRecipe(std::string_view text, ElementType element, const std::filesystem::path& folder = {});

  /// Takes numbers that are at hand, for elements of `element_size` bytes, or of one number each for 0.
  ArrayRecipe(Array data, std::size_t element_size);

  [[nodiscard]] Scalar type() const noexcept { return type_; }
  [[nodiscard]] std::size_t element_size() const noexcept { return lanes_ * detail::size_of(type_); }
  /// In elements, not in the numbers that they consist of.
  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  [[nodiscard]] std::size_t length() const noexcept { return count_of(shape_); }
  [[nodiscard]] bool generated() const noexcept { return kind_ != Kind::data; }
  [[nodiscard]] bool all_zero() const noexcept { return kind_ == Kind::constant && low_.bits == 0; }
  /// Whether it is `empty:N`, whose zeros the kernel must not rely on.
  [[nodiscard]] bool is_output() const noexcept { return text_.starts_with("empty:") && !is_data_file(text_); }
  /// As it could be typed.
  [[nodiscard]] const std::string& text() const noexcept { return text_; }
  /// The type that a file held, if that was converted; otherwise `none`.
  [[nodiscard]] Scalar converted_from() const noexcept { return converted_from_; }

  /// Of a generated array only.
  void resize(Shape shape);

  /// `key` is from `random_key`.
  [[nodiscard]] Array make(std::uint64_t key) &&;

private:
  enum class Kind : std::uint8_t { data, constant, iota, uniform, normal };

  void set_type(Scalar type, std::size_t element_size);
  void set_data(Array data);
  void set_shape(Shape shape);
  void read_file(const std::filesystem::path& folder, ElementType element);
  void read_list();
  void read_generator();
  void read_range(std::string_view range);
  [[nodiscard]] Shape shape_in_numbers() const;

  std::string text_;
  Kind kind_ = Kind::data;
  Scalar type_ = Scalar::none;
  Scalar converted_from_ = Scalar::none;
  std::size_t lanes_ = 1;  ///< The numbers in an element.
  Shape shape_;
  detail::Number low_;  ///< Also the constant.
  detail::Number high_;
  Array data_;
};

}  // namespace cukload::job
