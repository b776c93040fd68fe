#pragma once

// Which text of a struct's or an array's value belongs to which field.

#include "image/arguments/layout.hpp"
#include "job/plan/arguments/value.hpp"
#include "job/spec/argument.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::job {

/// A field or element, at any depth.
struct Field {
  const detail::Layout* layout = nullptr;
  std::size_t offset = 0;   ///< From the start of the whole.
  std::string path{};       ///< ".size.x" or "[2].n".
  std::string_view text{};  ///< Empty for an array that starts as zeros.
};

/// A value in its parts.
struct FieldTexts {
  std::shared_ptr<const detail::Layout> whole{};  ///< For a pointer, the array that it is given.
  std::vector<Field> given{};                     ///< In written order. If two set the same place, the later wins.
  std::vector<std::string> missing{};             ///< The paths of fields that got no value.
};

/// Returns nothing unless the text is for a struct or array with a known layout. Throws `bad_argument`, with the cause
/// alone.
[[nodiscard]] std::optional<FieldTexts> split_fields(const ValueTarget& target, std::string_view text);

/// A struct's fields, with nested structs flattened. An array is one field.
[[nodiscard]] std::vector<Field> list_fields(const detail::Layout& record);
/// "int n, float value".
[[nodiscard]] std::string fields_text(const detail::Layout& record);

/// The length of the path in "size.x=4" or "[2].n=4"; 0 if the text assigns to no field.
[[nodiscard]] std::size_t field_path_length(std::string_view text);

/// Returns the inherited text of the struct with that name, or an empty string.
using WholeStruct = std::function<std::string(std::string_view name)>;

/// Merges `p.x=1` and `p.y=2` into one argument, `p={x=1,y=2}`. The fields override an earlier argument for `p`, or
/// else the text that `inherited` returns for `p`.
[[nodiscard]] std::vector<ArgumentSpec> gather_fields(std::span<const ArgumentSpec> arguments,
                                                      const WholeStruct& inherited = {});

}  // namespace cukload::job
