#pragma once

#include "source/macros.hpp"

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

/// The macros that are defined at some point of a file.
class MacroTable {
public:
  /// `words` are a directive's. Does nothing unless it is `#define`, `#undef`, or a pragma that pushes or pops a macro.
  void apply(std::span<const Token> words);
  /// Adds the `#define` lines of the compiler or of an outside header. The text must outlive the table.
  void add_environment(std::string_view lines);

  /// Finds one of the user's own macros. Only these are expanded in code, since the compiler knows the rest.
  [[nodiscard]] const Macro* own(std::string_view name) const;
  [[nodiscard]] const Macro* any(std::string_view name);
  /// Whether the user has undefined the macro since the last outside header.
  [[nodiscard]] bool is_undefined(std::string_view name) const { return undefined_.contains(name); }

private:
  std::unordered_map<std::string_view, Macro> own_;
  std::unordered_map<std::string_view, std::vector<std::optional<Macro>>> pushed_;
  std::unordered_set<std::string_view> undefined_;
  // Most files test no macro at all, so these are indexed, and then parsed, only when one does.
  std::vector<std::string_view> unread_;
  std::unordered_map<std::string_view, std::string_view> environment_lines_;
  std::unordered_map<std::string_view, std::optional<Macro>> environment_;
};

}  // namespace cukload::detail
