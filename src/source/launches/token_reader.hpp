#pragma once

#include "source/outline.hpp"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace cukload::detail::launches {

inline constexpr std::size_t nowhere = std::numeric_limits<std::size_t>::max();

/// Tokens with their brackets paired. Any index may be asked about: past either end there is an empty token.
class TokenReader {
public:
  enum class List : std::uint8_t { expressions, declarations };

  explicit TokenReader(std::span<const MacroToken> tokens);

  [[nodiscard]] const MacroToken& operator[](std::size_t at) const noexcept;
  [[nodiscard]] bool is(std::size_t at, std::string_view text) const noexcept { return (*this)[at].is(text); }
  /// Whether it is one of `texts`, which are separated by spaces.
  [[nodiscard]] bool is_any(std::size_t at, std::string_view texts) const noexcept;
  [[nodiscard]] bool has(TokenRange range, std::string_view text) const noexcept;
  [[nodiscard]] bool same(TokenRange left, TokenRange right) const noexcept;
  /// Whether `.`, `->` or `::` comes before the word.
  [[nodiscard]] bool is_member(std::size_t at) const noexcept;
  [[nodiscard]] bool is_chevron(std::size_t at) const noexcept;

  /// Past the token, or the whole group that it opens.
  [[nodiscard]] std::size_t after(std::size_t at) const noexcept;
  [[nodiscard]] TokenRange inside(std::size_t open) const noexcept;
  /// Past the template arguments that begin at `at`; `at` itself if none do.
  [[nodiscard]] std::size_t after_arguments(std::size_t at) const noexcept;
  /// Past a name such as `a::b<c>::d`.
  [[nodiscard]] std::size_t after_name(std::size_t at) const noexcept;
  /// Where the arguments of a call of the object at `at` begin, template arguments included: in `f(`, in
  /// `forward<F>(f)(` or in `f.operator()<`. `nowhere` if it isn't called.
  [[nodiscard]] std::size_t call_of(std::size_t at) const noexcept;
  /// The first `text` outside brackets; the range's end if there is none.
  [[nodiscard]] std::size_t find(TokenRange range, std::string_view text) const noexcept;
  [[nodiscard]] std::vector<TokenRange> split(TokenRange range, List list) const;

  /// Where the qualifiers of the word at `at` begin.
  [[nodiscard]] std::size_t name_begin(std::size_t at) const noexcept;
  /// Where the postfix expression that ends before `end` begins.
  [[nodiscard]] std::size_t operand_begin(std::size_t end) const noexcept;
  /// The word before the template arguments that end at `last`; `last` itself if it isn't a `>`.
  [[nodiscard]] std::size_t before_arguments(std::size_t last) const noexcept;

private:
  std::span<const MacroToken> tokens_;
  std::vector<std::size_t> partners_;
};

/// Whether `word` is one of `words`, which are separated by spaces.
[[nodiscard]] bool is_listed(std::string_view word, std::string_view words) noexcept;

}  // namespace cukload::detail::launches
