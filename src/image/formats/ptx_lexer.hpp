#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace cukload::detail {

struct PtxToken {
  enum class Kind : std::uint8_t {
    end,
    directive,  ///< A dot and a word. `ld.param.u64` is a name and two directives.
    name,
    number,
    string,
    punctuation,
    unclosed,  ///< A comment or string that runs to the end of the text.
  };

  Kind kind = Kind::end;
  std::string_view text{};
};

/// PTX as tokens, without comments and `#` lines. Its errors are `bad_image`, with the line and the offset.
class PtxLexer {
public:
  PtxLexer(std::string_view file_name, std::string_view text) noexcept;

  [[nodiscard]] const PtxToken& peek() const noexcept { return next_; }
  /// Takes any token. The end of the text is an error, since a statement is under way.
  PtxToken take();
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` says in a message what was expected: "a kernel's name".
  std::string_view expect(PtxToken::Kind kind, std::string_view what);
  std::uint64_t expect_integer(std::string_view what);
  /// Takes a token; for an opening bracket, also takes everything through the matching bracket.
  void skip_item();
  /// Quickly skips the modifiers, registers, numbers and commas that follow on this line, which make up most of any
  /// PTX. Returns true if the last token skipped was a word, or if no token was skipped.
  bool skip_plain_operands() noexcept;

  /// Throws an error that reports the next token in place of `expected`.
  [[noreturn]] void fail_expecting(std::string_view expected) const;

private:
  void skip_blanks() noexcept;
  void advance() noexcept;

  std::string_view file_name_;
  std::string_view text_;
  std::size_t position_ = 0;  ///< Just past `next_`.
  PtxToken next_;
};

}  // namespace cukload::detail
