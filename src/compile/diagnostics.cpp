#include "compile/diagnostics.hpp"

#include "image/names/cxx_type.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// The front end indents the source line that it quotes by this much.
constexpr std::size_t quote_indent = 2;

bool is_chatter(std::string_view line) {
  return line.starts_with("Remark: The warnings can be suppressed") || line == "Compilation terminated." ||
         (is_digit(line.front()) && contains(line, " detected in the compilation of "));
}

/// The column that a diagnostic's caret points at, or 0.
std::size_t caret_column(std::string_view diagnostic) {
  for (const std::string_view line : split(diagnostic, '\n')) {
    if (trim(line) == "^" && line.find('^') >= quote_indent) return line.find('^') - quote_indent + 1;
  }
  return 0;
}

void rewrite_place(std::string& diagnostic) {
  const std::string_view head = first_line(diagnostic);
  for (std::size_t close = head.find("): "); close != std::string::npos; close = head.find("): ", close + 1)) {
    const std::size_t open = head.rfind('(', close);
    if (open == std::string::npos) continue;
    const std::string_view line = head.substr(open + 1, close - open - 1);
    if (line.empty() || !std::ranges::all_of(line, is_digit)) continue;

    std::string place = ":" + std::string(line);
    if (const std::size_t column = caret_column(diagnostic)) place += ":" + std::to_string(column);
    diagnostic.replace(open, close - open + 1, place);
    return;
  }
}

/// The assembler and the linker quote symbols as they are mangled.
void demangle_symbols(std::string& diagnostic) {
  for (auto at = diagnostic.find("'_Z"); at != std::string::npos; at = diagnostic.find("'_Z", at + 1)) {
    const std::size_t length = diagnostic.find('\'', at + 1) - at - 1;
    if (const auto name = demangle(diagnostic.substr(at + 1, length))) diagnostic.replace(at + 1, length, *name);
  }
}

}  // namespace

bool is_error(std::string_view diagnostic) {
  const std::string_view line = first_line(diagnostic);
  // As the front end, gcc, the optimiser, ptxas and nvcc itself write it.
  const std::size_t error = std::min(
      {line.find("error:"), line.find("error #"), line.find("Error:"), line.find("error   :"), line.find("fatal   :")});
  return error < std::min({line.find(": warning"), line.find("warning :"), line.find(": note"), line.find(": remark")});
}

void drop_warnings_under(std::vector<std::string>& diagnostics, std::span<const std::string> prefixes) {
  std::erase_if(diagnostics, [&](const std::string& text) {
    const auto is_under = [&](const std::string& prefix) { return text.starts_with(prefix); };
    return contains(first_line(text), ": warning") && !is_error(text) && std::ranges::any_of(prefixes, is_under);
  });
}

std::string_view first_error(std::span<const std::string> diagnostics) {
  const auto first = std::ranges::find_if(diagnostics, is_error);
  return first == diagnostics.end() ? std::string_view() : std::string_view(*first);
}

std::vector<std::string> split_diagnostics(std::string_view log) {
  std::vector<std::string> diagnostics;
  for (const std::string_view line : split(log, '\n')) {
    if (trim(line).empty() || is_chatter(line)) continue;
    if (is_space(line.front()) && !diagnostics.empty()) {
      diagnostics.back().append("\n").append(line);
    } else {
      diagnostics.emplace_back(line);
    }
  }
  std::ranges::for_each(diagnostics, rewrite_place);
  std::ranges::for_each(diagnostics, demangle_symbols);
  return diagnostics;
}

}  // namespace cukload::detail
