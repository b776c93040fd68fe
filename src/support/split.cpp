#include "support/split.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <utility>

namespace cukload::detail {
namespace {

/// Tracks the brackets and quotes that are open, a character at a time. `rest` is the text from that character on.
class BracketTracker {
public:
  explicit BracketTracker(const ListSyntax& syntax) noexcept : syntax_(syntax) {}

  [[nodiscard]] bool is_outside(std::string_view rest) const noexcept {
    const bool ends_conditional = conditionals_ > 0 && rest.front() == ':';
    return depth_ == 0 && template_depth_ == 0 && quote_ == '\0' && !is_escaped_ && !ends_conditional;
  }

  void advance(std::string_view rest) noexcept {
    const char c = rest.front();
    if (syntax_.has_quotes && advance_quoted(c)) return;
    if (c == '(' || c == '[' || c == '{') ++depth_;
    if (c == ')' || c == ']' || c == '}') close();
    switch (syntax_.angles) {
      case AngleBrackets::after_name: advance_template(rest); break;
      case AngleBrackets::never:
        if (depth_ == 0 && c == '?') ++conditionals_;
        if (depth_ == 0 && c == ':' && conditionals_ > 0) --conditionals_;
        break;
      case AngleBrackets::always:
      case AngleBrackets::before_equals: advance_angle(rest); break;
    }
  }

private:
  /// Returns whether `c` is a quote, a backslash, or protected by either.
  bool advance_quoted(char c) noexcept {
    if (std::exchange(is_escaped_, false)) return true;
    if (c == '\\') {
      is_escaped_ = true;
    } else if (quote_ == '\0') {
      if (c != '"' && c != '\'') return false;
      quote_ = c;
    } else if (c == quote_) {
      quote_ = '\0';
    }
    return true;
  }

  /// The demangler puts a comparison's operands in parentheses, so only a `<` after a name opens a template's list.
  void advance_template(std::string_view rest) noexcept {
    const char c = rest.front();
    if (depth_ == 0 && c == '<' && is_word(last_)) ++template_depth_;
    if (depth_ == 0 && c == '>' && last_ != '-' && !rest.starts_with(">=") && template_depth_ > 0) --template_depth_;
    if (!is_space(c)) last_ = c;
  }

  void advance_angle(std::string_view rest) noexcept {
    if (rest.front() == '>') close();
    if (rest.front() == '<' && (syntax_.angles == AngleBrackets::always || rest.find('>') < rest.find('='))) ++depth_;
  }

  /// A stray closing bracket is ignored, except where brackets are only counted: `(8>>1)<<2` must add up to zero.
  void close() noexcept {
    if (depth_ > 0 || syntax_.angles == AngleBrackets::always) --depth_;
  }

  ListSyntax syntax_;
  std::ptrdiff_t depth_ = 0;
  std::size_t template_depth_ = 0;
  std::size_t conditionals_ = 0;  ///< How many `?` still lack their `:`.
  char last_ = '\0';              ///< The last character that wasn't a space.
  char quote_ = '\0';
  bool is_escaped_ = false;
};

/// Calls `visit` with the position of each separator outside brackets, for as long as `visit` returns true.
template <class Visit>
void visit_separators(std::string_view text, std::string_view separator, const ListSyntax& syntax, const Visit& visit) {
  BracketTracker brackets(syntax);
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.front() == separator.front() && at >= start && brackets.is_outside(rest) && rest.starts_with(separator)) {
      if (!visit(at)) return;
      start = at + separator.size();
    }
    brackets.advance(rest);
  }
}

}  // namespace

std::size_t find_outside_brackets(std::string_view text, std::string_view separator, const ListSyntax& syntax) {
  std::size_t found = std::string_view::npos;
  visit_separators(text, separator, syntax, [&](std::size_t at) {
    found = at;
    return false;
  });
  return found;
}

std::vector<std::string_view> split_outside_brackets(std::string_view text, std::string_view separator,
                                                     const ListSyntax& syntax) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  const auto end_part = [&](std::size_t at) {
    const std::string_view part = text.substr(start, at - start);
    parts.push_back(syntax.trims ? trim(part) : part);
    start = at + separator.size();
    return true;
  };
  visit_separators(text, separator, syntax, end_part);
  end_part(text.size());
  return parts;
}

std::vector<std::string_view> split_list(std::string_view list) {
  if (trim(list).empty()) return {};
  return split_outside_brackets(list, ",");
}

std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == '\0' && is_space(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (quote == '\0' ? c == '\'' || c == '"' : c == quote) {
      quote = quote == '\0' ? c : '\0';
    } else {
      words.back() += c == '\\' && quote != '\'' && i + 1 < line.size() ? line[++i] : c;
    }
  }
  if (quote != '\0') fail(ErrorCode::bad_option, "a {} is never closed", quote);
  return words;
}

}  // namespace cukload::detail
