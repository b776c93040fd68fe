#pragma once

#include <cukload/detail/argument.hpp>
#include <cukload/signature.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace cukload::detail {

/// What matching needs to know of a parameter, packed so that a whole signature is a cache line or two.
struct ParameterSlot {
  ParameterSlot(const Type& type, std::size_t bytes) noexcept
      : size(bytes), element_size(type.element_size), kind(type.kind), scalar(type.scalar), read_only(type.read_only) {}

  std::size_t size;
  std::size_t element_size;
  TypeKind kind;
  Scalar scalar;
  bool read_only;
};

/// The general case of `match`.
[[nodiscard]] const void* match_converting(const ParameterSlot& slot, const Argument& argument,
                                           std::uint64_t& converted) noexcept;

/// The bytes to pass for `argument`: its own, or `converted` after setting it. Null if it doesn't fit.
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

/// Why `match` gave null.
[[nodiscard]] std::string why_no_match(const ParameterSlot& slot, const Argument& argument);

/// "argument 3 of gain (long long count)".
[[nodiscard]] std::string describe_parameter(const KernelInfo& kernel, std::size_t index);

/// Throws `bad_argument` for the first thing that is wrong with `arguments`, if anything is.
void check_arguments(const KernelInfo& kernel, std::span<const Argument> arguments);

}  // namespace cukload::detail
