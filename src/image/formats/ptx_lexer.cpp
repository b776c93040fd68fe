#include "image/formats/ptx_lexer.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// The end of the word that continues at `from`.
std::size_t word_end(std::string_view text, std::size_t from) noexcept {
  while (from < text.size() && is_word(text[from])) ++from;
  return from;
}

/// The end of a `#` line, or the start of a block comment on that line. `is_ptx` also lexes C++, so continued lines
/// must be skipped whole.
std::size_t preprocessor_line_end(std::string_view rest) noexcept {
  std::size_t end = 1;
  while (end < rest.size() && (rest[end] != '\n' || rest[end - 1] == '\\') && !rest.substr(end).starts_with("/*"))
    ++end;
  return end;
}

PtxToken first_token(std::string_view rest) noexcept {
  if (rest.empty()) return {.kind = PtxToken::Kind::end, .text = rest};
  if (rest.starts_with("/*")) return {.kind = PtxToken::Kind::unclosed, .text = rest};
  if (rest[0] == '"') {
    const std::size_t close = rest.find('"', 1);
    if (close == npos) return {.kind = PtxToken::Kind::unclosed, .text = rest};
    return {.kind = PtxToken::Kind::string, .text = rest.substr(0, close + 1)};
  }
  std::size_t end = word_end(rest, 1);
  if (is_digit(rest[0])) {
    if (end + 1 < rest.size() && rest[end] == '.' && is_digit(rest[end + 1])) end = word_end(rest, end + 1);
    return {.kind = PtxToken::Kind::number, .text = rest.substr(0, end)};
  }
  if (rest[0] == '.' && end > 1) return {.kind = PtxToken::Kind::directive, .text = rest.substr(0, end)};
  if (is_word(rest[0]) || rest[0] == '%') return {.kind = PtxToken::Kind::name, .text = rest.substr(0, end)};
  return {.kind = PtxToken::Kind::punctuation, .text = rest.substr(0, 1)};
}

}  // namespace

PtxLexer::PtxLexer(std::string_view file_name, std::string_view text) noexcept : file_name_(file_name), text_(text) {
  advance();
}

void PtxLexer::skip_blanks() noexcept {
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    if (is_space(rest[0])) {
      ++position_;
    } else if (rest[0] == '#') {
      position_ += preprocessor_line_end(rest);
    } else if (rest.starts_with("//")) {
      position_ += std::min(rest.find('\n'), rest.size());
    } else if (const std::size_t close = rest.starts_with("/*") ? rest.find("*/", 2) : npos; close != npos) {
      position_ += close + 2;
    } else {
      return;
    }
  }
}

void PtxLexer::advance() noexcept {
  skip_blanks();
  next_ = first_token(text_.substr(position_));
  position_ += next_.text.size();
}

PtxToken PtxLexer::take() {
  if (next_.kind == PtxToken::Kind::end || next_.kind == PtxToken::Kind::unclosed)
    fail_expecting("the rest of a statement or block");
  const PtxToken token = next_;
  advance();
  return token;
}

bool PtxLexer::accept(std::string_view text) {
  if (next_.text != text) return false;
  advance();
  return true;
}

void PtxLexer::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

std::string_view PtxLexer::expect(PtxToken::Kind kind, std::string_view what) {
  if (next_.kind != kind) fail_expecting(what);
  return take().text;
}

std::uint64_t PtxLexer::expect_integer(std::string_view what) {
  const std::optional<std::uint64_t> value = next_.text == "WARP_SZ" ? 32 : parse_integer_literal(next_.text);
  if (!value) fail_expecting(what);
  advance();
  return *value;
}

void PtxLexer::skip_item() {
  std::size_t depth = 0;
  do {
    const std::string_view text = take().text;
    if (text == "{" || text == "(" || text == "[") ++depth;
    if (depth > 0 && (text == "}" || text == ")" || text == "]")) --depth;
  } while (depth > 0);
}

bool PtxLexer::skip_plain_operands() noexcept {
  std::size_t at = position_ - next_.text.size();
  bool after_word = true;
  while (at < text_.size()) {
    const char c = text_[at];
    if (c == '.' || c == '%' || is_digit(c)) {
      at = word_end(text_, at + 1);
      after_word = !is_digit(c);
    } else if (c == ',' || c == '[' || c == ']' || c == '+' || c == '-') {
      ++at;
      after_word = false;
    } else if (c == ' ' || c == '\t') {
      ++at;
    } else {
      break;
    }
  }
  if (at == position_ - next_.text.size()) return true;
  position_ = at;
  advance();
  return after_word;
}

void PtxLexer::fail_expecting(std::string_view expected) const {
  const std::size_t offset = position_ - next_.text.size();
  const auto line = 1 + std::ranges::count(text_.substr(0, offset), '\n');
  if (next_.kind == PtxToken::Kind::end || next_.kind == PtxToken::Kind::unclosed) {
    fail(ErrorCode::bad_image, "{} is cut short: {} at line {} (offset {}), where the PTX needs {}; copy it again",
         file_name_, next_.kind == PtxToken::Kind::end ? "it ends" : "a comment or string is left open", line,
         grouped(offset), expected);
  }
  std::string found(next_.text.substr(0, 40));
  std::ranges::replace_if(found, [](char c) { return c < ' ' || c > '~'; }, '?');
  fail(ErrorCode::bad_image, "{} is not valid PTX: line {} (offset {}) has '{}' in place of {}", file_name_, line,
       grouped(offset), found, expected);
}

}  // namespace cukload::detail
