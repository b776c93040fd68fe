// make and ninja read the same file, so only the escapes that they share can be used: of blanks, `#`, `:` and `$`.
#include "verbs/compile/depfile.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

using detail::contains;

bool has_any(std::string_view name, std::string_view characters) {
  return name.find_first_of(characters) != std::string_view::npos;
}

void check_name(std::string_view name) {
  const auto refuse = [&](std::string_view cause) {
    detail::fail(ErrorCode::bad_option, "a depfile can't hold the name '{}', which {}; rename the file",
                 detail::one_line(name), cause);
  };
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) refuse("has a control character");
  // make runs what follows `;` or `!=`, and under .SECONDEXPANSION also `$$(shell ...)`. A backslash undoes an escape.
  for (const std::string_view part : std::array{";", "!=", "$(", "${", "\\", "|"}) {
    if (contains(name, part)) refuse(fmt::format("has '{}'", part));
  }
  if (name.ends_with(')')) refuse("make takes for a member of an archive");
}

std::string escaped(const std::filesystem::path& path) {
  check_name(path.native());
  // Both drop the `./`, with which `CC=x` names none of the makefile's variables, and `=x` is no operator.
  std::string text = path.is_relative() && contains(path.native(), "=") ? "./" : "";
  for (const char c : path.native()) {
    if (c == ' ' || c == '#' || c == ':') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

/// make reads `out: a=b` and `out: export a=b` as assignments, but not `out: a.cu a=b`.
bool could_read_as_assignment(std::span<const std::filesystem::path> inputs) {
  const auto has_equals = [](const std::filesystem::path& input) { return contains(input.native(), "="); };
  return std::ranges::any_of(inputs, has_equals) &&
         (has_equals(inputs.front()) || !has_any(inputs.front().native(), "./"));
}

/// Otherwise make reads `name:` as an assignment, a pattern, a group of targets, or a switch such as `.IGNORE:`.
bool can_be_target(const std::filesystem::path& input) {
  const std::filesystem::path name = input.lexically_normal();
  const bool may_be_special = name.native().starts_with('.') && !name.has_parent_path();
  return !has_any(input.native(), "=%&") && !may_be_special;
}

}  // namespace

std::string depfile_rules(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs) {
  std::string text = escaped(output) + ':';
  if (could_read_as_assignment(inputs)) text += " /dev/null";
  for (const auto& input : inputs) text += " \\\n  " + escaped(input);
  text += '\n';
  // With an empty rule for each, make rebuilds when a header has been deleted, where it would stop.
  for (const auto& input : inputs) {
    if (can_be_target(input)) text += escaped(input) + ":\n";
  }
  return text;
}

}  // namespace cukload::cli
