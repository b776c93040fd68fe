#include "source/launches/token_reader.hpp"

#include "source/keywords.hpp"

#include <algorithm>

namespace cukload::detail::launches {
namespace {

/// Looking backwards stops here, so that a long chain can't take quadratic time.
constexpr std::size_t longest_look_back = 512;

}  // namespace

bool is_listed(std::string_view word, std::string_view words) noexcept {
  if (word.empty()) return false;
  for (std::size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

TokenReader::TokenReader(std::span<const MacroToken> tokens) : tokens_(tokens), partners_(tokens.size()) {
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    partners_[at] = at;
    if (opens(tokens[at])) {
      open.push_back(at);
    } else if (closes(tokens[at]) && !open.empty()) {
      std::swap(partners_[at], partners_[open.back()]);
      open.pop_back();
    }
  }
}

const MacroToken& TokenReader::operator[](std::size_t at) const noexcept {
  static constexpr MacroToken none{};
  return at < tokens_.size() ? tokens_[at] : none;
}

bool TokenReader::is_any(std::size_t at, std::string_view texts) const noexcept {
  return is_listed((*this)[at].text, texts);
}

bool TokenReader::has(TokenRange range, std::string_view text) const noexcept {
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (is(at, text)) return true;
  }
  return false;
}

bool TokenReader::same(TokenRange left, TokenRange right) const noexcept {
  if (left.end - left.begin != right.end - right.begin) return false;
  for (std::size_t i = 0; left.begin + i < left.end; ++i) {
    if (!is(left.begin + i, (*this)[right.begin + i].text)) return false;
  }
  return true;
}

bool TokenReader::is_member(std::size_t at) const noexcept {
  return is_any(is(at - 1, "template") ? at - 2 : at - 1, ". -> ::");
}

bool TokenReader::is_chevron(std::size_t at) const noexcept {
  return is(at, "<") && is(at + 1, "<") && is(at + 2, "<");
}

std::size_t TokenReader::after(std::size_t at) const noexcept {
  return (at < partners_.size() ? std::max(at, partners_[at]) : at) + 1;
}

TokenRange TokenReader::inside(std::size_t open) const noexcept {
  return {open + 1, std::max(after(open) - 1, open + 1)};
}

std::size_t TokenReader::after_arguments(std::size_t at) const noexcept {
  if (!is(at, "<") || is_any(at + 1, "< =")) return at;
  const std::size_t end = skip_angles(tokens_, at);
  return end == at + 1 ? at : end;
}

std::size_t TokenReader::after_name(std::size_t at) const noexcept {
  if (is(at, "::")) ++at;
  while ((*this)[at].is_word()) {
    at = after_arguments(at + 1);
    if (!is(at, "::") || !(*this)[at + 1].is_word()) break;
    at += is(at + 1, "template") ? 2U : 1U;
  }
  return at;
}

std::size_t TokenReader::call_of(std::size_t at) const noexcept {
  at += is(at + 1, ")") ? 2U : 1U;
  if (is(at, "(")) return at;
  const std::size_t name = is(at + 1, "template") ? at + 2 : at + 1;
  return is(at, ".") && is(name, "operator") && is(name + 1, "(") ? name + 3 : nowhere;
}

std::size_t TokenReader::find(TokenRange range, std::string_view text) const noexcept {
  std::size_t at = range.begin;
  while (at < range.end && !is(at, text)) at = after(at);
  return std::min(at, range.end);
}

std::vector<TokenRange> TokenReader::split(TokenRange range, List list) const {
  std::vector<TokenRange> parts;
  std::size_t start = range.begin;
  for (std::size_t at = start; at < range.end;) {
    if (is(at, ",")) {
      parts.push_back({start, at});
      start = at + 1;
    }
    const std::size_t end = (*this)[at].is_word() ? after_arguments(at + 1) : nowhere;
    // In `a < b, c > d` an operand follows what looks like template arguments.
    const bool compares = list == List::expressions && end < range.end &&
                          ((*this)[end].is_word() || (*this)[end].kind == TokenKind::number);
    at = end <= range.end && !compares ? end : after(at);
  }
  if (start < range.end) parts.push_back({start, range.end});
  return parts;
}

std::size_t TokenReader::before_arguments(std::size_t last) const noexcept {
  if (!is(last, ">")) return last;
  int depth = 0;
  for (std::size_t at = last; at > 0 && last - at < longest_look_back && !is(at, ";"); --at) {
    if (is(at, ">")) ++depth;
    if (is(at, "<") && --depth == 0) return at - 1;
    at = std::max<std::size_t>(std::min(at, partners_[at]), 1);
  }
  return last;
}

std::size_t TokenReader::name_begin(std::size_t at) const noexcept {
  for (const std::size_t word = at; word - at < longest_look_back;) {
    const std::size_t colons = is(at - 1, "template") ? at - 2 : at - 1;
    if (!is(colons, "::")) break;
    const std::size_t qualifier = before_arguments(colons - 1);
    const bool is_keyword =
        is_any(qualifier, "return else do new typename") || among((*this)[qualifier], type_keywords);
    if (!(*this)[qualifier].is_word() || is_keyword) return colons;
    at = qualifier;
  }
  return at;
}

std::size_t TokenReader::operand_begin(std::size_t end) const noexcept {
  std::size_t at = end;
  while (at > 0 && end - at < longest_look_back) {
    if (closes((*this)[at - 1])) {
      at = std::min(at - 1, partners_[at - 1]);
      const bool follows_operand = (*this)[at - 1].is_word() || is_any(at - 1, "] >");
      if (!follows_operand || is_any(at - 1, "return else do")) break;
      continue;
    }
    const std::size_t word = before_arguments(at - 1);
    if (!(*this)[word].is_word()) break;
    at = name_begin(word);
    if (!is_member(at)) break;
    at -= is(at - 1, "template") ? 2U : 1U;
  }
  return at;
}

}  // namespace cukload::detail::launches
