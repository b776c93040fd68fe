#pragma once

#include <cukload/detail/argument.hpp>
#include <cukload/signature.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace cukload::detail {

/// The facts about a parameter that `match` needs, packed so that a whole signature fits in a cache line or two.
struct ParameterSlot {
  ParameterSlot(const Type& type, std::size_t bytes) noexcept
      : size(bytes), element_size(type.element_size), kind(type.kind), scalar(type.scalar), read_only(type.read_only) {}

  std::size_t size;
  std::size_t element_size;
  TypeKind kind;
  Scalar scalar;
  bool read_only;
};

/// The slow path of `match`, for an argument that doesn't have exactly the parameter's type.
[[nodiscard]] const void* match_converting(const ParameterSlot& slot, const Argument& argument,
                                           std::uint64_t& converted) noexcept;

/// Returns the bytes to pass for `argument`, or null if the argument doesn't fit the parameter. A number of another
/// type is converted into `converted`, and the result then points there.
[[nodiscard]] inline const void* match(const ParameterSlot& slot, const Argument& argument,
                                       std::uint64_t& converted) noexcept {
  if (argument.scalar == slot.scalar && slot.scalar != Scalar::none &&
      ((argument.kind == Argument::Kind::number && slot.kind == TypeKind::scalar) ||
       (argument.kind == Argument::Kind::pointer && slot.kind == TypeKind::pointer))) {
    return &argument.bits;
  }
  return match_converting(slot, argument, converted);
}

[[nodiscard]] constexpr bool is_pointer(const Argument& argument) noexcept {
  return argument.kind == Argument::Kind::pointer || argument.kind == Argument::Kind::const_pointer;
}

/// Explains why `match` returned null.
[[nodiscard]] std::string why_no_match(const ParameterSlot& slot, const Argument& argument);

/// "argument 3 of gain (long long count)".
[[nodiscard]] std::string describe_parameter(const KernelInfo& kernel, std::size_t index);

/// Throws `bad_argument` for the first thing that is wrong with `arguments`, if anything is.
void check_arguments(const KernelInfo& kernel, std::span<const Argument> arguments);

}  // namespace cukload::detail
