#pragma once

// The text of skeleton declarations. Each gives nothing if the original can't be translated.

#include "source/launches/sites.hpp"

#include <optional>
#include <string>
#include <unordered_set>

namespace cukload::detail::launches {

/// `text` inside the namespaces. With `is_closed` false, their braces are left open.
[[nodiscard]] std::string in_namespaces(const Scope& scope, const std::string& text, bool is_closed = true);

struct SignatureStyle {
  Group group = Group::function;
  bool is_overloaded = false;  ///< Even parameters that nothing is deduced from keep their types.
  bool with_defaults = false;
  const ParsedFunction* primary = nullptr;  ///< The template that the function is a specialisation of.
};

/// A function's skeleton, up to its body.
[[nodiscard]] std::optional<std::string> signature(const HostProgram& program, const ParsedFunction& function,
                                                   const SignatureStyle& style);

[[nodiscard]] std::optional<std::string> imitation_declaration(const HostProgram& program, const Class& original);
/// It has those of the members that are among `wanted`.
[[nodiscard]] std::optional<std::string> imitation_definition(const HostProgram& program, const Class& original,
                                                              const std::unordered_set<std::string>& wanted);

}  // namespace cukload::detail::launches
