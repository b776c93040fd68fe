#include "job/spec/argument.hpp"

#include <fmt/format.h>

namespace cukload::job {

std::string text_of(const ArgumentValue& value) {
  if (const auto* number = std::get_if<detail::Number>(&value)) return to_string(*number);
  if (const auto* array = std::get_if<HostArray>(&value)) return array->origin;
  if (const auto* address = std::get_if<BufferAddress>(&value)) {
    return address->elements == 0 ? '@' + address->name : fmt::format("@{}+{}", address->name, address->elements);
  }
  return std::get<std::string>(value);
}

std::string text_of(const ArgumentSpec& argument) {
  if (argument.name.empty()) return text_of(argument.value);
  return fmt::format("{}{}{}={}", argument.name, argument.field.empty() ? "" : ".", argument.field,
                     text_of(argument.value));
}

}  // namespace cukload::job
