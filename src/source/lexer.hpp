#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace cukload::detail {

enum class TokenKind : std::uint8_t {
  end,
  word,  ///< An identifier or keyword.
  number,
  literal,  ///< A string or character, with its prefix and quotes.
  punctuation,
  directive,  ///< A whole preprocessor line from its `#` on, continuations included.
  comment,
};

struct Token {
  std::string_view text{};  ///< A view into the lexed text, so its address gives the token's position.
  std::uint32_t line = 0;
  TokenKind kind = TokenKind::end;

  [[nodiscard]] bool is(std::string_view spelling) const noexcept { return text == spelling; }
  [[nodiscard]] bool is_word() const noexcept { return kind == TokenKind::word; }
};

/// Splits C++ text with LF line ends into tokens, in linear time, without preprocessing it.
///
/// The lexer accepts any text, since text under `#if 0` needn't be valid: an unclosed quote ends with its line. Each
/// `<` and `>` is a separate token, since only a parser can tell a shift from two brackets.
class Lexer {
public:
  explicit Lexer(std::string_view text, std::uint32_t first_line = 1) noexcept : text_(text), line_(first_line) {}

  /// The next token, comments included; `TokenKind::end` from the end on.
  [[nodiscard]] Token next() noexcept;

private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const noexcept;
  [[nodiscard]] std::size_t splice_length() const noexcept;
  void skip_space() noexcept;
  TokenKind scan() noexcept;
  TokenKind scan_word() noexcept;
  void scan_comment() noexcept;
  void scan_number() noexcept;
  void scan_quoted() noexcept;
  void scan_raw_string() noexcept;
  void scan_punctuation() noexcept;
  void scan_directive() noexcept;

  std::string_view text_;
  std::size_t at_ = 0;
  std::uint32_t line_;
  bool starts_line_ = true;
};

inline constexpr std::size_t max_source_tokens = 20'000'000;

/// Every token but the comments. Throws `limit_exceeded` past `max_source_tokens`.
[[nodiscard]] std::vector<Token> lex(std::string_view text);

/// The tokens of a directive after its `#`, without comments.
[[nodiscard]] std::vector<Token> lex_directive(const Token& directive);

/// Calls `visit(directive, words)` for each directive in `text` that has any words after its `#`.
void for_each_directive(std::string_view text, const auto& visit) {
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind != TokenKind::directive) continue;
    if (const std::vector<Token> words = lex_directive(token); !words.empty()) visit(token, words);
  }
}

}  // namespace cukload::detail
