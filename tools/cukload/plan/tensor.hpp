#pragma once

// Arguments of the form `tma:@NAME:BOX[:SWIZZLE]`.

#include <cukload/tensor_map.hpp>

#include "plan/plan.hpp"
#include "plan/value.hpp"

#include <string_view>

namespace cukload::cli {

inline constexpr std::string_view tensor_prefix = "tma:";

[[nodiscard]] bool is_tensor_map(const Target& target) noexcept;

/// Sets the value's box and swizzle, and its reference to the buffer. `text` is what follows the prefix.
void read_tensor(const Target& target, std::string_view text, Value& value);

/// Gives a tensor map the shape and type of the buffer that its place is in, and checks it against TMA's rules.
void complete_tensor(const Plan& plan, const Target& target, Binding& binding);

}  // namespace cukload::cli
