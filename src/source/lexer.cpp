#include "source/lexer.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::array long_punctuation{"..."sv, "::"sv, "->"sv, "##"sv, "&&"sv, "||"sv, "=="sv, "!="sv, "++"sv,
                                      "--"sv,  "+="sv, "-="sv, "*="sv, "/="sv, "%="sv, "&="sv, "|="sv, "^="sv};

bool is_encoding_prefix(std::string_view word) noexcept {
  return word.empty() || word == "L" || word == "u" || word == "U" || word == "u8";
}

}  // namespace

char Lexer::peek(std::size_t ahead) const noexcept { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

/// The length of a backslash and line end here, or 0. Compilers allow blanks between the two.
std::size_t Lexer::splice_length() const noexcept {
  if (peek() != '\\') return 0;
  std::size_t length = 1;
  while (peek(length) == ' ' || peek(length) == '\t') ++length;
  return peek(length) == '\n' ? length + 1 : 0;
}

void Lexer::skip_space() noexcept {
  while (true) {
    if (const std::size_t splice = splice_length()) {
      at_ += splice;
      ++line_;
    } else if (is_space(peek())) {
      if (text_[at_++] == '\n') {
        ++line_;
        starts_line_ = true;
      }
    } else {
      return;
    }
  }
}

Token Lexer::next() noexcept {
  skip_space();
  const std::size_t start = at_;
  Token token{.text = text_.substr(start, 0), .line = line_};
  if (at_ == text_.size()) return token;

  if (starts_line_ && peek() == '#') {
    token.kind = TokenKind::directive;
    scan_directive();
  } else {
    token.kind = scan();
  }
  if (token.kind != TokenKind::comment) starts_line_ = false;
  token.text = text_.substr(start, at_ - start);
  line_ += static_cast<std::uint32_t>(std::ranges::count(token.text, '\n'));
  return token;
}

TokenKind Lexer::scan() noexcept {
  const char first = peek();
  if (first == '/' && (peek(1) == '/' || peek(1) == '*')) {
    scan_comment();
    return TokenKind::comment;
  }
  if (is_digit(first) || (first == '.' && is_digit(peek(1)))) {
    scan_number();
    return TokenKind::number;
  }
  if (is_word(first) || first == '"' || first == '\'') return scan_word();
  scan_punctuation();
  return TokenKind::punctuation;
}

TokenKind Lexer::scan_word() noexcept {
  const std::size_t start = at_;
  while (is_word(peek())) ++at_;
  const std::string_view word = text_.substr(start, at_ - start);
  if (peek() == '"' && word.ends_with('R') && is_encoding_prefix(word.substr(0, word.size() - 1))) {
    scan_raw_string();
  } else if ((peek() == '"' || peek() == '\'') && is_encoding_prefix(word)) {
    scan_quoted();
  } else {
    return TokenKind::word;
  }
  return TokenKind::literal;
}

void Lexer::scan_comment() noexcept {
  if (peek(1) == '*') {
    const std::size_t close = text_.find("*/", at_ + 2);
    at_ = close == std::string_view::npos ? text_.size() : close + 2;
    return;
  }
  while (at_ < text_.size() && peek() != '\n') at_ += std::max<std::size_t>(1, splice_length());
}

void Lexer::scan_number() noexcept {
  while (true) {
    const char c = peek();
    const bool signed_exponent = (c == 'e' || c == 'E' || c == 'p' || c == 'P') && (peek(1) == '+' || peek(1) == '-');
    if (signed_exponent || (c == '\'' && is_word(peek(1)))) {
      at_ += 2;
    } else if (is_word(c) || c == '.') {
      ++at_;
    } else {
      return;
    }
  }
}

void Lexer::scan_quoted() noexcept {
  const char quote = text_[at_++];
  while (at_ < text_.size() && peek() != '\n') {
    if (peek() == '\\') {
      at_ = std::min(at_ + std::max<std::size_t>(2, splice_length()), text_.size());
    } else if (text_[at_++] == quote) {
      return;
    }
  }
}

void Lexer::scan_raw_string() noexcept {
  constexpr std::size_t longest_delimiter = 16;
  const std::size_t length = text_.substr(at_ + 1, longest_delimiter + 1).find('(');
  if (length == std::string_view::npos) {
    scan_quoted();
    return;
  }
  const std::string_view delimiter = text_.substr(at_ + 1, length);
  for (at_ += length + 2; at_ < text_.size(); ++at_) {
    if (peek() == ')' && peek(length + 1) == '"' && text_.substr(at_ + 1, length) == delimiter) {
      at_ += length + 2;
      return;
    }
  }
}

void Lexer::scan_punctuation() noexcept {
  const std::string_view rest = text_.substr(at_);
  for (const std::string_view spelling : long_punctuation) {
    if (spelling.front() == rest.front() && rest.starts_with(spelling)) {
      at_ += spelling.size();
      return;
    }
  }
  ++at_;
}

void Lexer::scan_directive() noexcept {
  ++at_;
  while (at_ < text_.size() && peek() != '\n') {
    if (const std::size_t splice = splice_length()) {
      at_ += splice;
    } else if (is_space(peek())) {
      ++at_;
    } else {
      scan();
    }
  }
}

namespace {

std::vector<Token> drain(Lexer lexer) {
  std::vector<Token> tokens;
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind == TokenKind::comment) continue;
    if (tokens.size() == max_source_tokens) {
      fail(ErrorCode::limit_exceeded, "on its line {}, a source or header passes the limit of {} tokens", token.line,
           grouped(max_source_tokens));
    }
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace

std::vector<Token> lex(std::string_view text) { return drain(Lexer(text)); }

std::vector<Token> lex_directive(const Token& directive) {
  return drain(Lexer(directive.text.substr(1), directive.line));
}

}  // namespace cukload::detail
