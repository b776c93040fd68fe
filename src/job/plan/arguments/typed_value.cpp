#include "job/plan/arguments/typed_value.hpp"

#include "support/fail.hpp"

#include <algorithm>
#include <string_view>
#include <variant>
#include <vector>

namespace cukload::job {
namespace {

Array copy_as(const Array& numbers, Scalar type, std::string_view name, std::vector<std::string>& notes) {
  const Scalar from = numbers.type();
  if (from == type) {
    Array copy = Array::uninitialized(type, numbers.shape());
    std::ranges::copy(numbers.bytes(), copy.bytes().begin());
    return copy;
  }
  const bool may_round = detail::is_floating(type) && detail::size_of(type) <= detail::size_of(from);
  notes.push_back(fmt::format("{} is {} from {} to {}", name, may_round ? "rounded" : "converted", to_string(from),
                              to_string(type)));
  try {
    return converted(numbers, type);
  } catch (const Error& error) {
    detail::fail(error.code(), "can't give it {} as {}: {}", name, to_string(type), error.what());
  }
}

}  // namespace

std::string spelled_for(const ValueTarget& target, const ArgumentValue& value) {
  const auto* number = std::get_if<detail::Number>(&value);
  if (number == nullptr) return text_of(value);
  const Scalar type = target.type.kind == TypeKind::scalar ? target.type.scalar : Scalar::none;
  if (type == Scalar::none) return fmt::format("{}:{}", to_string(number->type), to_string(*number));
  return to_string(detail::convert(*number, type).value_or(*number));
}

ParsedValue read_host_array(const ValueTarget& target, const HostArray& array) {
  const auto refuse = [&](const std::string& what) {
    detail::fail(ErrorCode::bad_argument, "{} can't take {}; give it a value after the kernel's name", target.label(),
                 what);
  };
  const std::string& name = array.name.empty() ? target.name : array.name;
  const TypeKind kind = target.type.kind;
  if (kind == TypeKind::scalar || kind == TypeKind::aggregate || target.size != pointer_size)
    refuse("the buffer " + name);

  const Array& numbers = *array.data;
  const bool is_typed = kind == TypeKind::pointer && target.type.scalar != Scalar::none;
  const Scalar type = is_typed ? target.type.scalar : numbers.type();
  if (detail::is_floating(numbers.type()) != detail::is_floating(type)) {
    refuse(fmt::format("{}, which holds {}", name, to_string(numbers.type())));
  }
  // `void*` has elements of whatever type it is given.
  const std::size_t element_size = target.type.element_size > 1 ? target.type.element_size : 0;
  const std::size_t lanes = std::max<std::size_t>(1, element_size / detail::size_of(type));
  if (numbers.count() % lanes != 0) {
    detail::fail(ErrorCode::bad_argument, "{} takes numbers in groups of {}, and {} has {}", target.label(), lanes,
                 name, numbers.count());
  }

  ParsedValue value{.text = array.origin,
                    .bytes = std::vector<std::byte>(pointer_size),
                    .pointer = true,
                    .is_zero = array.all_zero,
                    .is_output = array.is_assumed_output};
  value.buffer.emplace(copy_as(numbers, type, name, value.notes), element_size);
  return value;
}

}  // namespace cukload::job
