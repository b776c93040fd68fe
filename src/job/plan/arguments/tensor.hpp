#pragma once

// Arguments of the form `tma:@NAME:BOX[:SWIZZLE]`.

#include <cukload/tensor_map.hpp>

#include "job/plan/arguments/value.hpp"
#include "job/plan/plan.hpp"

#include <string_view>

namespace cukload::job {

inline constexpr std::string_view tensor_prefix = "tma:";

[[nodiscard]] bool is_tensor_map(const ValueTarget& target) noexcept;

/// Sets the value's box and swizzle, and its reference to the buffer. `text` is what follows the prefix.
void read_tensor(const ValueTarget& target, std::string_view text, ParsedValue& value);

/// Gives a tensor map the shape and type of the buffer that its place is in, and checks it against TMA's rules.
void complete_tensor(const BufferSet& buffers, const ValueTarget& target, Binding& binding);

}  // namespace cukload::job
