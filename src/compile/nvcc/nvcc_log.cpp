#include "compile/nvcc/nvcc_log.hpp"

#include "compile/diagnostics.hpp"
#include "source/lexer.hpp"
#include "source/text_patterns.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

constexpr std::string_view quote_indent = "  ";

std::string with_own_paths(std::string line, std::span<const PathAlias> aliases) {
  for (const PathAlias& alias : aliases) line = replaced(std::move(line), alias.printed, alias.original);
  return replaced(std::move(line), "/dev/null/", "");  // Where the snapshot sends an include that was not found.
}

/// Maps the token at `offset` in a preprocessed line to its offset in the written line. Macros, comments and spaces
/// move tokens, so this picks the token of the same spelling with the most matching neighbours. Returns nothing if the
/// token came from a macro.
std::optional<std::size_t> written_offset(std::string_view preprocessed, std::size_t offset, std::string_view written) {
  const std::vector<Token> seen = lex(preprocessed);
  std::vector<Token> own = lex(written);
  std::erase_if(own, [](const Token& token) { return token.kind == TokenKind::comment; });
  const auto meant = std::ranges::find_if(seen, [&](const Token& token) {
    return static_cast<std::size_t>(token.text.data() - preprocessed.data()) + token.text.size() > offset;
  });
  if (meant == seen.end()) return std::nullopt;

  constexpr std::ptrdiff_t reach = 16;
  const auto agreement = [](auto a, const auto& a_end, auto b, const auto& b_end) {
    std::ptrdiff_t count = 0;
    for (; count < reach && a != a_end && b != b_end && a->text == b->text; ++a, ++b) ++count;
    return count;
  };
  std::optional<std::size_t> best;
  std::ptrdiff_t best_score = 0;
  for (auto token = own.begin(); token != own.end(); ++token) {
    if (token->text != meant->text) continue;
    const std::ptrdiff_t score =
        agreement(token, own.end(), meant, seen.end()) +
        agreement(std::reverse_iterator(token), own.rend(), std::reverse_iterator(meant), seen.rend());
    if (score <= best_score) continue;
    best_score = score;
    best = static_cast<std::size_t>(token->text.data() - written.data());
  }
  return best;
}

/// Puts the user's line in place of the preprocessed one that nvcc quotes.
void requote(std::string& quote, std::string& caret, std::string_view written) {
  const auto offset = written_offset(quote, caret.find('^'), written);
  // One space for each character, as NVRTC counts columns.
  const auto starts_character = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; };
  const auto column = std::ranges::count_if(written.substr(0, offset.value_or(0)), starts_character);
  caret = offset ? std::string(quote_indent.size() + static_cast<std::size_t>(column), ' ') + '^' : "";
  quote = std::string(quote_indent).append(written);
  std::ranges::replace(quote, '\t', ' ');
}

/// The source line that a diagnostic points to with `k.cu:12` or `k.cu(12)`, if the file is one of the user's.
std::optional<std::string_view> line_named(std::string_view diagnostic, const SourceTree& tree) {
  for (const SourceFile& file : tree.files) {
    if (!diagnostic.starts_with(file.label)) continue;
    const std::string_view rest = diagnostic.substr(file.label.size());
    if (!rest.starts_with(':') && !rest.starts_with('(')) continue;
    const auto number = leading_number<std::size_t>(rest.substr(1));
    const std::vector<std::string_view> lines = split(file.text, '\n');
    if (number == 0 || number > lines.size()) continue;
    return lines[number - 1];
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> header_not_found(std::string_view error) {
  constexpr std::string_view start = "fatal error: ";
  constexpr std::string_view ending = ": No such file or directory";
  error = first_line(error);
  const std::size_t at = error.find(start);
  if (at == std::string_view::npos || !error.ends_with(ending)) return std::nullopt;
  error.remove_suffix(ending.size());
  return std::string(error.substr(std::min(at + start.size(), error.size())));
}

bool is_source_error(std::string_view error) {
  const std::string_view line = first_line(error);
  if (line.starts_with("ptxas")) return true;
  const std::string_view place = line.substr(0, line.find(": "));
  const bool is_located = contains(place, ":") && is_digit(place.back());
  const bool is_grave = contains(line, "fatal error") || contains(line, "catastrophic") ||
                        contains(line, "internal compiler") || contains(line, "nternal error");
  return is_located && (!is_grave || header_not_found(line));
}

std::vector<std::string> read_nvcc_log(std::string_view log, const SourceTree& tree,
                                       std::span<const PathAlias> aliases) {
  std::vector<std::string> lines;
  std::optional<std::string_view> subject;
  bool is_chatter = false;
  for (const std::string_view raw : split(log, '\n')) {
    if (raw.empty()) continue;
    std::string line = with_own_paths(std::string(raw), aliases);
    if (!is_space(raw.front())) {
      is_chatter = raw.starts_with("In file included from ") || raw == "compilation terminated.";
      subject = line_named(line, tree);
    }
    if (is_chatter) continue;
    if (subject && trim(line) == "^") {
      requote(lines.back(), line, *subject);
      subject.reset();
    }
    lines.push_back(std::move(line));
  }
  return split_diagnostics(join(lines, "\n"));
}

}  // namespace cukload::detail
