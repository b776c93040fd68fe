#include "source/header_name.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// Enumerates the combinations of definitions for the macros in an expansion. A macro may also be undefined.
class DefinitionChoices {
public:
  explicit DefinitionChoices(const Definitions& definitions) : definitions_(definitions) {}

  const Macro* lookup(std::string_view name) {
    const auto defined = definitions_.find(name);
    if (defined == definitions_.end()) {
      met_unknown_ = met_unknown_ || name.starts_with("__") || name.ends_with("_VERSION");
      return nullptr;
    }
    auto choice = std::ranges::find(choices_, name, &Choice::name);
    if (choice == choices_.end()) {
      choices_.push_back({.name = name});
      choice = std::prev(choices_.end());
      for (const Token& directive : defined->second) {
        const std::vector<Token> tokens = lex_directive(directive);
        if (auto macro = parse_macro(std::span(tokens).subspan(1))) choice->macros.push_back(std::move(*macro));
      }
    }
    return choice->chosen < choice->macros.size() ? &choice->macros[choice->chosen] : nullptr;
  }

  /// Whether an expansion used a name that may be a macro of the compiler or the toolkit, with an unknown value.
  [[nodiscard]] bool met_unknown() const noexcept { return met_unknown_; }

  /// Moves to the next combination. Later choices depend on earlier ones, so they are discarded. False at the end.
  bool advance() {
    while (!choices_.empty() && ++choices_.back().chosen > choices_.back().macros.size()) choices_.pop_back();
    return !choices_.empty();
  }

private:
  struct Choice {
    std::string_view name{};
    std::vector<Macro> macros{};
    std::size_t chosen = 0;
  };

  const Definitions& definitions_;
  std::deque<Choice> choices_;
  bool met_unknown_ = false;
};

}  // namespace

std::optional<HeaderName> parse_header_name(std::string_view text) {
  const bool is_angled = text.starts_with('<');
  if (!is_angled && !text.starts_with('"')) return std::nullopt;
  const std::size_t close = text.find_first_of(is_angled ? ">\n" : "\"\n", 1);
  if (close == std::string_view::npos || close == 1 || text[close] == '\n') return std::nullopt;
  return HeaderName{.name = std::string(text.substr(1, close - 1)), .is_angled = is_angled};
}

std::optional<std::vector<HeaderName>> possible_headers(std::string_view operand, const Definitions& definitions) {
  constexpr int most_ways = 512;
  const std::vector<MacroToken> tokens = macro_tokens(lex(operand));
  std::vector<HeaderName> headers;
  DefinitionChoices choices(definitions);
  MacroExpander expander([&](std::string_view name) { return choices.lookup(name); });
  for (int way = 0; way < most_ways; ++way) {
    std::vector<MacroToken> expanded;
    expander.expand(tokens, expanded);
    auto header = parse_header_name(spelling(expanded));
    if (header && std::ranges::find(headers, *header) == headers.end()) headers.push_back(std::move(*header));
    if (choices.met_unknown()) break;
    if (!choices.advance()) return headers;
  }
  return std::nullopt;
}

}  // namespace cukload::detail
