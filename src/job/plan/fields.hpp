#pragma once

// Which text of a struct's or an array's value belongs to which field.

#include "image/arguments/layout.hpp"
#include "job/plan/value.hpp"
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
  std::vector<Field> given{};                     ///< From left to right. Of two for one place, the later counts.
  std::vector<std::string> missing{};             ///< Their paths.
};

/// Nothing if the text isn't to be read by a layout. Throws `bad_argument`, with the cause alone.
[[nodiscard]] std::optional<FieldTexts> split_fields(const ValueTarget& target, std::string_view text);

/// A record's fields, with those of the records in it in their place. An array is one field.
[[nodiscard]] std::vector<Field> list_fields(const detail::Layout& record);
/// "int n, float value".
[[nodiscard]] std::string fields_text(const detail::Layout& record);

/// The length of the path in "size.x=4" or "[2].n=4"; 0 if the text assigns to no field.
[[nodiscard]] std::size_t field_path_length(std::string_view text);

/// Gives the text of a struct's value from elsewhere, or an empty one.
using WholeStruct = std::function<std::string(std::string_view name)>;

/// Makes one argument `p={x=1,y=2}` of `p.x=1` and `p.y=2`. They go on top of an argument for `p` before them, or else
/// of what `inherited` has for `p`.
[[nodiscard]] std::vector<ArgumentSpec> gather_fields(std::span<const ArgumentSpec> arguments,
                                                      const WholeStruct& inherited = {});

}  // namespace cukload::job
