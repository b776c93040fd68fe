#include "job/plan/arguments/special_types.hpp"

#include "job/plan/arguments/match.hpp"
#include "job/values/number.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::job {
namespace {

using detail::contains;
using detail::Enumerator;
using detail::fail;

/// The value of the enumerator that `text` names. Returns nothing if the text isn't a name, names another parameter, or
/// the type isn't an enum of the source.
std::optional<std::string> number_named(const ValueTarget& target, std::string_view text,
                                        std::span<const ValueTarget> targets, std::span<const Enumerator> enumerators) {
  const std::size_t scope = text.rfind("::");
  const std::string_view name = scope == std::string_view::npos ? text : text.substr(scope + 2);
  if (name.empty() || detail::is_digit(name.front()) || !std::ranges::all_of(name, detail::is_word))
    return std::nullopt;
  std::vector<std::string> names;
  for (const Enumerator& enumerator : enumerators) {
    if (enumerator.type != target.type.name) continue;
    names.push_back(enumerator.name);
    if (enumerator.name != name) continue;
    if (!enumerator.value.empty()) return enumerator.value;
    fail(ErrorCode::bad_argument, "can't use '{}' for {}: only a compiler can work out its value; give its number",
         text, target.label());
  }
  if (names.empty() || parse_number(text) || std::ranges::count(targets, name, &ValueTarget::name) != 0)
    return std::nullopt;
  const auto meant = detail::closest(name, names);
  fail(ErrorCode::bad_argument, "can't use '{}' for {}: it has no such enumerator{}", text, target.label(),
       meant ? fmt::format("; did you mean '{}'?", *meant) : "; give a number or one of " + detail::join(names, ", "));
}

}  // namespace

std::optional<std::string_view> why_unsupported(const ValueTarget& target) noexcept {
  const Type& type = target.type;
  const std::string_view name = type.name;
  if (type.kind == TypeKind::pointer) {
    if (type.element_size != 0 || !name.ends_with(')')) return std::nullopt;
    return "it is a function pointer, which only device code can make. Call the kernel's code from one that passes "
           "the function, or give null";
  }
  if (name == "cudaSurfaceObject_t" || name == "CUsurfObject") {
    return "it is a surface object, which the command can't make. Launch the kernel through the library";
  }
  if (name == "__int128" || name == "unsigned __int128") {
    return "it is a 128-bit integer, which has no TYPE. Give its 16 bytes, lowest first, as hex:BYTES";
  }
  if (type.kind == TypeKind::unknown && contains(name, "::*")) {
    return "it is a pointer to a member, which only the compiler can make. Give its bytes as hex:BYTES";
  }
  const bool is_lambda =
      name.ends_with('}') || name.starts_with("__nv_dl_wrapper") || name.starts_with("__nv_hdl_wrapper");
  if (!is_lambda || target.size == 1) return std::nullopt;
  return "it is a lambda whose captures only the compiler lays out. Use a struct with an operator(), or give hex:BYTES";
}

LaunchSpec with_enumerator_numbers(const KernelInfo& kernel, LaunchSpec spec, std::span<const Enumerator> enumerators) {
  if (enumerators.empty()) return spec;
  const std::vector<ValueTarget> targets = targets_of(kernel);
  const auto matched = match_arguments(kernel, spec.arguments);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (matched[index] == nullptr) continue;
    ArgumentSpec& argument = spec.arguments[static_cast<std::size_t>(matched[index] - spec.arguments.data())];
    auto* const text = std::get_if<std::string>(&argument.value);
    if (text == nullptr || spec.names.contains(*text)) continue;
    if (auto number = number_named(targets[index], *text, targets, enumerators)) *text = std::move(*number);
  }
  return spec;
}

}  // namespace cukload::job
