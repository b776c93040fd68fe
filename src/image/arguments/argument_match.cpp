#include "image/arguments/argument_match.hpp"

#include "image/arguments/scalar.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload::detail {
namespace {

bool is_number(const Argument& argument) noexcept {
  return argument.kind == Argument::Kind::number || argument.kind == Argument::Kind::enumerator ||
         argument.kind == Argument::Kind::address;
}

Number number_in(const Argument& argument) noexcept { return {.type = argument.scalar, .bits = argument.bits}; }

std::size_t value_size(const Argument& argument) noexcept {
  return is_pointer(argument) ? sizeof(DeviceAddress) : argument.size;
}

/// Host C++ has no 8-bit or 16-bit floats, so callers pass them as structs or as unsigned integers.
bool is_narrow_float(Scalar type) noexcept { return is_floating(type) && size_of(type) < sizeof(float); }

bool elements_fit(const ParameterSlot& slot, const Argument& pointer) noexcept {
  if (slot.scalar == Scalar::none || pointer.scalar == Scalar::none) {
    return slot.element_size == 0 || pointer.size == 0 || slot.element_size == pointer.size;
  }
  const bool as_bits = is_narrow_float(slot.scalar) || slot.scalar == Scalar::boolean;
  return pointer.scalar == slot.scalar || (as_bits && pointer.scalar == integer_of_size(size_of(slot.scalar), false));
}

/// The type to convert a number to, or `none` if the argument is passed unchanged.
Scalar conversion_for(const ParameterSlot& slot, const Argument& argument) noexcept {
  if (!is_number(argument)) return Scalar::none;
  if (slot.kind == TypeKind::scalar) return slot.scalar;
  if (slot.kind == TypeKind::integer) return integer_of_size(slot.size, to_double(number_in(argument)) < 0);
  return Scalar::none;
}

/// Whether the parameter takes this kind of argument unchanged. Sizes aren't compared.
bool kind_fits(const ParameterSlot& slot, const Argument& argument) noexcept {
  if (argument.kind == Argument::Kind::bytes) return true;
  switch (slot.kind) {
    case TypeKind::unknown: return true;
    case TypeKind::integer: return is_pointer(argument);
    case TypeKind::scalar: return argument.kind == Argument::Kind::object && is_narrow_float(slot.scalar);
    case TypeKind::pointer: return is_pointer(argument) || argument.kind == Argument::Kind::address;
    case TypeKind::aggregate:
      return argument.kind == Argument::Kind::object || argument.kind == Argument::Kind::enumerator;
  }
  return false;
}

bool drops_const(const ParameterSlot& slot, const Argument& argument) noexcept {
  // PTX can mark a parameter as a pointer, but gives neither the pointee's type nor its constness.
  const bool knows_pointee = slot.scalar != Scalar::none || slot.element_size != 0;
  return argument.kind == Argument::Kind::const_pointer && !slot.read_only && knows_pointee;
}

std::string describe(const Argument& argument) {
  if (is_number(argument)) return fmt::format("the {} {}", to_string(argument.scalar), to_string(number_in(argument)));
  if (!is_pointer(argument)) {
    return (argument.kind == Argument::Kind::object ? "a struct of " : "a value of ") + counted(argument.size, "byte");
  }
  const std::string_view holder = argument.referent != nullptr ? "a buffer of" : "a pointer to";
  if (argument.scalar != Scalar::none) return fmt::format("{} {}", holder, to_string(argument.scalar));
  if (argument.size != 0) return fmt::format("{} {}-byte elements", holder, argument.size);
  return argument.referent != nullptr ? "a buffer" : "a pointer";
}

std::string parameter_label(const Parameter& param) {
  const std::string type = param.type.name.empty() ? counted(param.size, "byte") : param.type.name;
  return param.name.empty() ? type : type + " " + param.name;
}

}  // namespace

const void* match_converting(const ParameterSlot& slot, const Argument& argument, std::uint64_t& converted) noexcept {
  if (const Scalar to = conversion_for(slot, argument); to != Scalar::none) {
    const auto number = convert(number_in(argument), to);
    if (!number) return nullptr;
    converted = number->bits;
    return &converted;
  }
  if (!kind_fits(slot, argument) || value_size(argument) != slot.size) return nullptr;
  if (slot.kind == TypeKind::pointer && is_pointer(argument)) {
    if (!elements_fit(slot, argument) || drops_const(slot, argument)) return nullptr;
  }
  return argument.kind == Argument::Kind::object || argument.kind == Argument::Kind::bytes ? argument.referent
                                                                                           : &argument.bits;
}

std::string why_no_match(const ParameterSlot& slot, const Argument& argument) {
  if (const Scalar to = conversion_for(slot, argument); to != Scalar::none) {
    return why_not_converted(number_in(argument), to);
  }
  const std::string given = describe(argument);
  if (!kind_fits(slot, argument)) {
    if (slot.kind == TypeKind::pointer) {
      return fmt::format("it takes a buffer, a device pointer or nullptr, but {} was given", given);
    }
    return fmt::format("it takes {}, but {} was given", slot.kind == TypeKind::aggregate ? "a struct" : "a number",
                       given);
  }
  if (value_size(argument) != slot.size) {
    const bool could_convert = is_number(argument) && slot.kind == TypeKind::unknown;
    return fmt::format("it takes {}, but {} was given{}", counted(slot.size, "byte"), given,
                       could_convert ? "; the image doesn't tell its type, so pass exactly that type" : "");
  }
  if (!elements_fit(slot, argument)) {
    return fmt::format("{} was given; to reinterpret the memory, cast the pointer or use as<T>()", given);
  }
  return "the kernel may write through it, but a pointer to const was given";
}

std::string describe_parameter(const KernelInfo& kernel, std::size_t index) {
  return fmt::format("argument {} of {} ({})", index + 1, kernel.name, parameter_label(kernel.params[index]));
}

void check_arguments(const KernelInfo& kernel, std::span<const Argument> arguments) {
  if (arguments.size() != kernel.params.size()) {
    const std::string list = kernel.params.empty() ? "" : " " + kernel.signature().substr(kernel.name.size());
    fail(ErrorCode::bad_argument, "{} takes {}{}, but {} {} given", kernel.name,
         counted(kernel.params.size(), "argument"), list, arguments.size(), arguments.size() == 1 ? "was" : "were");
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ParameterSlot slot(kernel.params[i].type, kernel.params[i].size);
    std::uint64_t converted = 0;
    if (match(slot, arguments[i], converted) == nullptr) {
      fail(ErrorCode::bad_argument, "{}: {}", describe_parameter(kernel, i), why_no_match(slot, arguments[i]));
    }
  }
}

}  // namespace cukload::detail
