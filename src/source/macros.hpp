#pragma once

#include "source/lexer.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cukload::detail {

/// A token on its way through macro expansion.
struct MacroToken {
  std::string_view text{};
  /// The caller's index for the token. The tokens from a macro call all get the index of the macro's name.
  std::uint32_t site = 0;
  TokenKind kind = TokenKind::end;
  bool spaced = false;   ///< White space comes before the token.
  bool painted = false;  ///< The token names a macro that was being expanded, so it is never expanded.
  bool scanned = false;  ///< The token came through the expansion of a macro argument.

  [[nodiscard]] bool is(std::string_view spelling) const noexcept { return text == spelling; }
  [[nodiscard]] bool is_word() const noexcept { return kind == TokenKind::word; }
};

using TokenSpan = std::span<const MacroToken>;

/// Tokens of one text, numbered from 0.
[[nodiscard]] std::vector<MacroToken> macro_tokens(std::span<const Token> tokens);

/// The tokens as text, with a space wherever they had any.
[[nodiscard]] std::string spelling(TokenSpan tokens);

struct Macro {
  std::string_view name{};
  bool takes_arguments = false;
  bool is_variadic = false;
  std::vector<std::string_view> parameters{};  ///< The variadic one is last.
  std::vector<MacroToken> body{};
};

/// Reads the tokens that follow `#define`. Nothing if they are no definition.
[[nodiscard]] std::optional<Macro> parse_macro(std::span<const Token> tokens);

/// "#define NAME VALUE" for a `-D NAME=VALUE`.
[[nodiscard]] std::string define_directive(std::string_view option);

/// Expands macros as the C++ preprocessor does. A malformed call is left as it is, for the compiler to report.
class MacroExpander {
public:
  /// The definition that holds for a name, or null. It must stay valid until `expand` returns.
  using Lookup = std::function<const Macro*(std::string_view name)>;

  static constexpr std::size_t max_tokens = 20'000'000;  ///< Made by one expander in all.
  static constexpr std::size_t max_depth = 1024;

  explicit MacroExpander(Lookup lookup) : lookup_(std::move(lookup)) {}

  /// Appends the expansion to `out`. Appends to `call_parts` the site of each input token in a macro call, other than
  /// the macro's name. Pasted text lives as long as the expander. Throws `limit_exceeded`.
  void expand(TokenSpan input, std::vector<MacroToken>& out, std::vector<std::uint32_t>* call_parts = nullptr);

  /// Returns and clears the words whose spelling affected an expansion, each with the site of its macro call. These are
  /// the scanned or reserved operands of `#` and `##`, the reserved words that `##` produced, and a `##` for each comma
  /// that only GNU's dialect drops.
  [[nodiscard]] std::vector<MacroToken> take_spelled_words() { return std::exchange(spelled_words_, {}); }

private:
  class Reader;
  using Arguments = std::vector<std::vector<MacroToken>>;

  [[nodiscard]] std::vector<MacroToken> substitute(const Macro& macro, const Arguments& arguments, TokenSpan body);
  [[nodiscard]] MacroToken made(std::string text);
  void paste(std::vector<MacroToken>& left, TokenSpan right);
  void add_piece(std::vector<MacroToken>& result, std::vector<MacroToken> piece, bool spaced, bool pastes);
  void count(std::size_t tokens);
  [[nodiscard]] std::vector<MacroToken> expanded_argument(TokenSpan argument);
  void drop_comma(std::vector<MacroToken>& result, const Arguments& arguments);
  void note_spelled(TokenSpan argument);

  Lookup lookup_;
  std::vector<const Macro*> active_;
  std::deque<std::string> texts_;
  std::vector<MacroToken> spelled_words_;
  std::uint32_t call_site_ = 0;
  std::size_t tokens_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace cukload::detail
