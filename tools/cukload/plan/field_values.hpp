#pragma once

#include "plan/fields.hpp"

namespace cukload::cli {

/// Reads each field as a parameter of its type is read. A pointer's array goes to `Value::table`.
void read_field_values(const Target& target, const Fields& fields, Value& value);

/// The number of a field's enumerator, if the text names one.
[[nodiscard]] std::optional<std::string_view> enumerator_value(const detail::Layout& field, std::string_view text);

}  // namespace cukload::cli
