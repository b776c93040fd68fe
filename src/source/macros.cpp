#include "source/macros.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

std::string stringified(TokenSpan tokens) {
  std::string text = "\"";
  for (const MacroToken& token : tokens) {
    if (token.spaced && &token != tokens.data()) text += ' ';
    for (const char c : token.text) {
      if (token.kind == TokenKind::literal && (c == '"' || c == '\\')) text += '\\';
      text += c;
    }
  }
  return text + '"';
}

/// The index of the parenthesis that closes the one at `open`, or the size.
std::size_t closing(TokenSpan tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (tokens[i].is("(")) ++depth;
    if (tokens[i].is(")") && --depth == 0) return i;
  }
  return tokens.size();
}

/// The argument that a token of a macro's body stands for, or null.
const std::vector<MacroToken>* argument_for(const MacroToken& token, const Macro& macro,
                                            std::span<const std::vector<MacroToken>> arguments) {
  const auto found = std::ranges::find(macro.parameters, token.text);
  return found == macro.parameters.end() ? nullptr
                                         : &arguments[static_cast<std::size_t>(found - macro.parameters.begin())];
}

}  // namespace

std::vector<MacroToken> macro_tokens(std::span<const Token> tokens) {
  std::vector<MacroToken> result;
  result.reserve(tokens.size());
  for (const Token& token : tokens) {
    const bool spaced = result.empty() || std::to_address(result.back().text.end()) != token.text.data();
    result.push_back(
        {.text = token.text, .site = static_cast<std::uint32_t>(result.size()), .kind = token.kind, .spaced = spaced});
  }
  return result;
}

std::string spelling(TokenSpan tokens) {
  std::string text;
  for (const MacroToken& token : tokens) text.append(token.spaced && !text.empty() ? " " : "").append(token.text);
  return text;
}

std::optional<Macro> parse_macro(std::span<const Token> tokens) {
  if (tokens.empty() || !tokens.front().is_word()) return std::nullopt;
  const std::vector<MacroToken> all = macro_tokens(tokens);
  Macro macro{.name = all.front().text, .takes_arguments = all.size() > 1 && all[1].is("(") && !all[1].spaced};
  const std::size_t last = macro.takes_arguments ? closing(all, 1) : 0;
  if (last == all.size()) return std::nullopt;
  for (std::size_t i = 2; i < last; ++i) {
    if (all[i].is_word()) macro.parameters.push_back(all[i].text);
    if (all[i].is("...")) {
      macro.is_variadic = true;
      if (!all[i - 1].is_word()) macro.parameters.emplace_back("__VA_ARGS__");
    }
  }
  macro.body.assign(all.begin() + static_cast<std::ptrdiff_t>(last) + 1, all.end());
  return macro;
}

std::string define_directive(std::string_view option) {
  const std::size_t equals = option.find('=');
  const std::string_view value = equals == std::string_view::npos ? "1" : option.substr(equals + 1);
  return fmt::format("#define {} {}", option.substr(0, equals), value);
}

/// Reads the input with expansions pushed in front of it. A macro is active until its expansion is used up.
class MacroExpander::Reader {
public:
  Reader(TokenSpan input, std::vector<const Macro*>& active) : input_(input), active_(active) {}

  /// The next token, or null at the end. The pointer is valid until the next call.
  const MacroToken* peek() {
    while (!pushed_.empty() && pushed_.back().empty()) {
      pushed_.pop_back();
      active_.pop_back();
    }
    if (!pushed_.empty()) return &pushed_.back().back();
    return input_.empty() ? nullptr : input_.data();
  }

  /// The token that `peek` has just given.
  MacroToken take() {
    MacroToken token = pushed_.empty() ? input_.front() : pushed_.back().back();
    if (pushed_.empty()) {
      input_ = input_.subspan(1);
    } else {
      pushed_.back().pop_back();
    }
    const auto names_it = [&](const Macro* macro) { return macro != nullptr && macro->name == token.text; };
    if (token.is_word() && std::ranges::any_of(active_, names_it)) token.painted = true;
    return token;
  }

  [[nodiscard]] TokenSpan rest() const noexcept { return input_; }

  void push(const Macro* macro, std::vector<MacroToken> tokens) {
    std::ranges::reverse(tokens);
    pushed_.push_back(std::move(tokens));
    active_.push_back(macro);
  }

  /// Takes a call from its opening parenthesis on. Every token also goes to `taken`. Nothing if it is malformed.
  std::optional<Arguments> take_arguments(const Macro& macro, std::vector<MacroToken>& taken) {
    Arguments arguments(1);
    taken.push_back(take());
    for (int depth = 1; peek() != nullptr;) {
      const MacroToken token = taken.emplace_back(take());
      if (token.is("(")) ++depth;
      if (token.is(")") && --depth == 0) return fitted(macro, std::move(arguments));
      const bool is_in_last = macro.is_variadic && arguments.size() == macro.parameters.size();
      if (token.is(",") && depth == 1 && !is_in_last) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(token);
      }
    }
    return std::nullopt;
  }

private:
  static std::optional<Arguments> fitted(const Macro& macro, Arguments arguments) {
    if (macro.parameters.empty() && arguments.size() == 1 && arguments.front().empty()) arguments.clear();
    if (macro.is_variadic && arguments.size() + 1 == macro.parameters.size()) arguments.emplace_back();
    if (arguments.size() != macro.parameters.size()) return std::nullopt;
    return arguments;
  }

  TokenSpan input_;
  std::vector<const Macro*>& active_;
  std::vector<std::vector<MacroToken>> pushed_;  // Each expansion is stored in reverse order.
};

void MacroExpander::count(std::size_t tokens) {
  tokens_ += tokens + 1;
  if (tokens_ > max_tokens) {
    fail(ErrorCode::limit_exceeded, "macros expand to more than the limit of {} tokens", grouped(max_tokens));
  }
  if (depth_ + active_.size() > max_depth) {
    fail(ErrorCode::limit_exceeded, "macros are nested deeper than the limit of {}", grouped(max_depth));
  }
}

void MacroExpander::expand(TokenSpan input, std::vector<MacroToken>& out, std::vector<std::uint32_t>* call_parts) {
  ++depth_;
  Reader reader(input, active_);
  while (reader.peek() != nullptr) {
    const MacroToken name = reader.take();
    const Macro* macro = name.is_word() && !name.painted ? lookup_(name.text) : nullptr;
    if (macro == nullptr || (macro->takes_arguments && (reader.peek() == nullptr || !reader.peek()->is("(")))) {
      out.push_back(name);
      continue;
    }

    const std::span before = reader.rest();
    std::vector<MacroToken> taken;
    const auto arguments = macro->takes_arguments ? reader.take_arguments(*macro, taken) : Arguments();
    count(taken.size());
    if (!arguments) {
      out.push_back(name);
      out.insert(out.end(), taken.begin(), taken.end());
      continue;
    }
    if (call_parts != nullptr) {
      for (const MacroToken& part : before.first(before.size() - reader.rest().size()))
        call_parts->push_back(part.site);
    }
    call_site_ = name.site;
    std::vector<MacroToken> expansion = substitute(*macro, *arguments, macro->body);
    std::erase_if(expansion, [](const MacroToken& token) { return token.text.empty(); });
    for (MacroToken& token : expansion) token.site = name.site;
    if (!expansion.empty()) expansion.front().spaced = name.spaced;
    reader.push(macro, std::move(expansion));
  }
  --depth_;
}

MacroToken MacroExpander::made(std::string text) {
  count(text.size());
  const std::string_view kept = texts_.emplace_back(std::move(text));
  return {.text = kept, .kind = Lexer(kept).next().kind};
}

void MacroExpander::note_spelled(TokenSpan argument) {
  count(argument.size());
  for (const MacroToken& token : argument) {
    if (!token.is_word() || token.painted || (!token.scanned && !token.text.starts_with("__"))) continue;
    spelled_words_.push_back({.text = token.text, .site = call_site_, .scanned = token.scanned});
  }
}

std::vector<MacroToken> MacroExpander::expanded_argument(TokenSpan argument) {
  std::vector<MacroToken> tokens;
  expand(argument, tokens);
  for (MacroToken& token : tokens) token.scanned = true;
  return tokens;
}

void MacroExpander::drop_comma(std::vector<MacroToken>& result, const Arguments& arguments) {
  result.pop_back();
  if (arguments.size() == 1) spelled_words_.push_back({.text = "##", .site = call_site_});
}

void MacroExpander::paste(std::vector<MacroToken>& left, TokenSpan right) {
  if (!left.empty() && !right.empty()) {
    const bool spaced = left.back().spaced;
    note_spelled(std::array{left.back(), right.front()});
    left.back() = made(std::string(left.back().text).append(right.front().text));
    left.back().spaced = spaced;
    note_spelled({&left.back(), 1});
    right = right.subspan(1);
  }
  left.insert(left.end(), right.begin(), right.end());
}

/// An empty piece leaves a token with no text, so that `##` pastes to nothing and not to its neighbour.
void MacroExpander::add_piece(std::vector<MacroToken>& result, std::vector<MacroToken> piece, bool spaced,
                              bool pastes) {
  count(piece.size());
  if (piece.empty()) piece.emplace_back();
  piece.front().spaced = spaced;
  if (pastes) {
    paste(result, piece);
  } else {
    result.insert(result.end(), piece.begin(), piece.end());
  }
}

std::vector<MacroToken> MacroExpander::substitute(const Macro& macro, const Arguments& arguments, TokenSpan body) {
  const auto argument_at = [&](std::size_t i) {
    return i < body.size() ? argument_for(body[i], macro, arguments) : nullptr;
  };
  const auto is_at = [&](std::size_t i, std::string_view text) { return i < body.size() && body[i].is(text); };

  std::vector<MacroToken> result;
  for (std::size_t i = 0; i < body.size(); ++i) {
    bool pastes = body[i].is("##") && i + 1 < body.size();
    if (pastes) ++i;
    const bool spaced = body[i].spaced;
    std::vector<MacroToken> piece;
    if (const auto* quoted = argument_at(i + 1); quoted != nullptr && body[i].is("#")) {
      note_spelled(*quoted);
      piece.push_back(made(stringified(*quoted)));
      ++i;
    } else if (macro.is_variadic && body[i].is("__VA_OPT__") && is_at(i + 1, "(") && !is_at(i + 2, "__VA_OPT__")) {
      const std::size_t close = closing(body, i + 1);
      ++depth_;
      count(0);
      if (!arguments.back().empty()) piece = substitute(macro, arguments, body.subspan(i + 2, close - i - 2));
      --depth_;
      i = close;
    } else if (const auto* argument = argument_at(i); argument == nullptr) {
      piece.push_back(body[i]);
    } else if (pastes && macro.is_variadic && argument == &arguments.back() && i >= 2 && body[i - 2].is(",")) {
      // GNU's `, ## __VA_ARGS__` drops the comma before nothing, and pastes nothing.
      if (argument->empty()) drop_comma(result, arguments);
      piece = *argument;
      pastes = false;
    } else if (pastes || is_at(i + 1, "##")) {
      piece = *argument;
    } else {
      piece = expanded_argument(*argument);
    }
    add_piece(result, std::move(piece), spaced, pastes);
  }
  return result;
}

}  // namespace cukload::detail
