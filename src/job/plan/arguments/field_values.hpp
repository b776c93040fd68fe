#pragma once

#include "job/plan/arguments/fields.hpp"

namespace cukload::job {

/// Reads each field as a parameter of its type is read. A pointer's array goes to `ParsedValue::table`.
void read_field_values(const ValueTarget& target, const FieldTexts& fields, ParsedValue& value);

/// The number of a field's enumerator, if the text names one.
[[nodiscard]] std::optional<std::string_view> enumerator_value(const detail::Layout& field, std::string_view text);

}  // namespace cukload::job
