#pragma once

// Rewrites the expressions in a value as plain numbers, and leaves all else in it as it was written.

#include "job/plan/arguments/value.hpp"
#include "job/values/expression.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cukload::job {

struct Expansion {
  std::string text{};                ///< Of no use while a name is undecided.
  std::string undecided{};           ///< A name that has to be decided first; empty if there is none.
  bool uses_variables = false;       ///< The text uses a variable name.
  bool size_uses_variables = false;  ///< A buffer's size uses a variable name.
};

/// For a `[TYPE:]VALUE`. Errors name the target, and point at the spot.
[[nodiscard]] Expansion expand_value(const ValueTarget& target, std::string_view text, const NameTable& names);

/// For an option's integers, with commas between. Errors give the cause and the spot.
[[nodiscard]] Expansion expand_integers(std::string_view text, const NameTable& names);

/// The text of `expand_value`, over names that are all decided, such as a finished plan's.
[[nodiscard]] std::string expanded(const ValueTarget& target, std::string_view text, const NameTable& names);

/// The parts between those separators that are outside brackets and belong to no `?`.
[[nodiscard]] std::vector<std::string_view> split_outside(std::string_view text, char separator);

/// Whether a value with no TYPE is written as one number or expression, not as a buffer, an address or a list.
[[nodiscard]] bool is_one_number(std::string_view value);

/// Division is exact for floating types, so that `1/N` isn't 0.
[[nodiscard]] Division division_for(Scalar type) noexcept;

}  // namespace cukload::job
