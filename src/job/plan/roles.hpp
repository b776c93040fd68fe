#pragma once

// What a parameter is for, judged by its type and name.

#include "job/plan/arguments/value.hpp"

#include <cstdint>
#include <string_view>

namespace cukload::job {

enum class ParameterRole : std::uint8_t {
  other,
  pointer,
  length,   ///< n, size, num_items, or an integer with no name.
  extent,   ///< rows, width, batch.
  letter,   ///< K, C, T: an extent only beside another.
  leading,  ///< lda: the elements from one row to the next.
  pitch,    ///< The same, most often in bytes.
  stride,
  offset,
};

/// Which way an extent runs in a 2-D or 3-D launch.
enum class Axis : std::uint8_t { none, x, y, z };

/// What a pointer's name says about its use.
enum class PointerDirection : std::uint8_t { unknown, input, output };

/// `value` may be null. It tells what an untyped parameter is.
[[nodiscard]] ParameterRole role_of(const ValueTarget& target, const ParsedValue* value);
[[nodiscard]] Axis axis_of(std::string_view name);
[[nodiscard]] PointerDirection direction_of(std::string_view name);

/// A harmless value for a number that is no size: 1, or 0 for a bias, or 1e-5 for an epsilon.
[[nodiscard]] std::string_view usual_value(const ValueTarget& target);

/// "num_rows" and "numRows" both give "num" and "rows". Digits are dropped.
[[nodiscard]] std::vector<std::string> words_of(std::string_view name);

}  // namespace cukload::job
