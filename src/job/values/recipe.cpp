#include "job/values/recipe.hpp"

#include "job/values/generate.hpp"
#include "job/values/number.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace cukload::job {
namespace {

using detail::fail;
using detail::Number;

constexpr std::array<std::string_view, 7> generators{"zeros", "empty", "ones", "full", "iota", "rand", "randn"};
constexpr std::size_t max_dimensions = 16;

Shape parse_shape(std::string_view text) {
  Shape shape;
  while (true) {
    // The x of 0x10 separates nothing.
    const std::size_t end = text.find('x', text.starts_with("0x") ? 2 : 0);
    shape.push_back(parse_count(text.substr(0, end)));
    if (end == std::string_view::npos) return shape;
    if (shape.size() == max_dimensions) fail(ErrorCode::bad_argument, "a shape has at most {} extents", max_dimensions);
    text.remove_prefix(end + 1);
  }
}

bool is_below(Number left, Number right) {
  if (detail::is_floating(left.type)) return detail::to_double(left) < detail::to_double(right);
  const std::uint64_t sign =
      detail::is_signed_integer(left.type) ? std::uint64_t{1} << (8 * detail::size_of(left.type) - 1) : 0;
  return (left.bits ^ sign) < (right.bits ^ sign);
}

[[noreturn]] void fail_unknown(std::string_view text) {
  const std::vector<std::string> known(generators.begin(), generators.end());
  const std::string_view word = text.substr(0, text.find(':'));
  if (const auto meant = detail::closest(word, known)) {
    fail(ErrorCode::bad_argument, "there is no generator '{}'; did you mean '{}'?", word, *meant);
  }
  fail(ErrorCode::bad_argument,
       "a buffer is zeros:N, empty:N, ones:N, full:N:V, iota:N, rand:N, rand:N:LO..HI, randn:N, a list such as 1,2,3, "
       "or a .npy, "
       ".npz, .safetensors or .bin file, after an optional type such as f32: or i32:");
}

}  // namespace

bool is_generator(std::string_view text) noexcept {
  return std::ranges::count(generators, text.substr(0, text.find(':'))) != 0;
}

ArrayRecipe::ArrayRecipe(std::string_view text, ElementType element, const std::filesystem::path& folder)
    : text_(text) {
  if (is_data_file(text)) {
    read_file(folder, element);
    return;
  }
  const bool is_list = parse_number(text.substr(0, text.find(','))).has_value();
  if (!is_list && !is_generator(text)) fail_unknown(text);
  if (element.type != Scalar::none) {
    set_type(element.type, element.size);
  } else if (element.size != 0 && (text.starts_with("zeros:") || is_output())) {
    set_type(Scalar::u8, element.size);
  } else {
    fail(ErrorCode::bad_argument, "the type of its numbers isn't known; put it first, as in f32:{0} or i32:{0}",
         text.size() > 40 ? "1,2,3" : text);
  }
  if (is_list) {
    read_list();
  } else {
    read_generator();
  }
}

ArrayRecipe::ArrayRecipe(Array data, std::size_t element_size) {
  set_type(data.type(), element_size);
  set_data(std::move(data));
}

void ArrayRecipe::set_type(Scalar type, std::size_t element_size) {
  type_ = type;
  if (element_size % detail::size_of(type) != 0) {
    fail(ErrorCode::bad_argument, "an element of {} can't consist of {}, which has {}",
         detail::counted(element_size, "byte"), to_string(type), detail::size_of(type));
  }
  lanes_ = std::max<std::size_t>(1, element_size / detail::size_of(type));
}

void ArrayRecipe::set_data(Array data) {
  if (data.count() % lanes_ != 0) {
    fail(ErrorCode::bad_argument, "it has {}, but they come {} to an element", detail::counted(data.count(), "number"),
         lanes_);
  }
  shape_ = data.shape();
  if (lanes_ > 1 && !shape_.empty() && shape_.back() == lanes_) {
    shape_.pop_back();
  } else if (lanes_ > 1) {
    shape_ = {data.count() / lanes_};
  }
  data_ = std::move(data);
}

void ArrayRecipe::set_shape(Shape shape) {
  shape_ = std::move(shape);
  if (checked_bytes(type_, shape_in_numbers()) == 0 || kind_ != Kind::iota) return;
  const Number last = Number::of(std::uint64_t{length() * lanes_ - 1});
  if (!detail::convert(last, type_)) {
    fail(ErrorCode::bad_argument, "iota counts too far for {}: {}", to_string(type_),
         detail::why_not_converted(last, type_));
  }
}

Shape ArrayRecipe::shape_in_numbers() const {
  Shape shape = shape_;
  if (lanes_ > 1) shape.push_back(lanes_);
  return shape;
}

void ArrayRecipe::read_file(const std::filesystem::path& folder, ElementType element) {
  const auto [path, array] = split_data_file(text_);
  Array data = read_data_file(folder / path, {.array = array, .parameter = element.name, .type = element.type});
  if (element.converts && element.type != Scalar::none && data.type() != element.type) {
    converted_from_ = data.type();
    data = converted(data, element.type);
  }
  set_type(data.type(), element.size);
  set_data(std::move(data));
}

void ArrayRecipe::read_list() {
  std::vector<std::string_view> items = detail::split(text_, ',');
  if (items.back().empty()) items.pop_back();
  Array data = Array::uninitialized(type_, {items.size()});
  for (std::size_t index = 0; index < items.size(); ++index) {
    try {
      data.set(index, parse_as(items[index], type_));
    } catch (const Error& error) {
      fail(error.code(), "at index {} of the list, {}", index, error.what());
    }
  }
  set_data(std::move(data));
}

void ArrayRecipe::read_range(std::string_view range) {
  const std::size_t dots = range.find("..");
  if (dots == std::string_view::npos) fail(ErrorCode::bad_argument, "'{}' is not a range, such as -1..1", range);
  low_ = parse_as(range.substr(0, dots), type_);
  high_ = parse_as(range.substr(dots + 2), type_);
  if (!std::isfinite(detail::to_double(low_)) || !std::isfinite(detail::to_double(high_))) {
    fail(ErrorCode::bad_argument, "both ends of the range {} must be finite", range);
  }
  if (is_below(high_, low_)) fail(ErrorCode::bad_argument, "the range {} is empty; put its lower end first", range);
}

void ArrayRecipe::read_generator() {
  const std::vector<std::string_view> parts = detail::split(text_, ':');
  const std::string_view name = parts.front();
  const std::size_t least_parts = name == "full" ? 3 : 2;
  if (parts.size() < least_parts || parts.size() > (name == "rand" ? 3 : least_parts)) {
    fail(ErrorCode::bad_argument, "write it as {}:N{}{}, where N is a length or a shape such as 512x512", name,
         name == "full" ? ":V" : "", name == "rand" ? " or rand:N:LO..HI" : "");
  }
  if (name == "iota") {
    kind_ = Kind::iota;
  } else if (name == "randn") {
    kind_ = Kind::normal;
    if (!detail::is_floating(type_)) {
      fail(ErrorCode::bad_argument, "randn gives fractions, which {} can't hold; use rand:N:LO..HI", to_string(type_));
    }
  } else if (name == "rand") {
    kind_ = Kind::uniform;
    const std::string_view usual = detail::is_floating(type_) || type_ == Scalar::boolean ? "0..1" : "0..99";
    read_range(parts.size() == 3 ? parts[2] : usual);
  } else {
    kind_ = Kind::constant;
    const std::string_view implied = name == "ones" ? "1" : "0";
    low_ = parse_as(name == "full" ? parts[2] : implied, type_);
  }
  set_shape(parse_shape(parts[1]));
}

void ArrayRecipe::resize(Shape shape) {
  set_shape(std::move(shape));
  const std::size_t start = text_.find(':') + 1;
  text_.replace(start, text_.find(':', start) - start, shape_text(shape_));
}

Array ArrayRecipe::make(std::uint64_t key) && {
  if (kind_ == Kind::data) return std::move(data_);
  if (all_zero()) return Array::zeros(type_, shape_in_numbers());
  Array array = Array::uninitialized(type_, shape_in_numbers());
  switch (kind_) {
    case Kind::iota: fill_iota(array); break;
    case Kind::uniform: fill_uniform(array, key, low_, high_); break;
    case Kind::normal: fill_normal(array, key); break;
    default: fill_constant(array, low_);
  }
  return array;
}

}  // namespace cukload::job
