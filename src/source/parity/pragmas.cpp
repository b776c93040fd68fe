#include "source/parity/reviews.hpp"
#include "source/text_patterns.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::detail {
namespace {

/// Both compilers honour these, or they have no effect on device code.
constexpr std::string_view harmless_pragmas =
    "unroll nounroll message region endregion mark warning comment omp acc ivdep simd clang diag_* nv_diag* "
    "nv_exec_check_disable hd_warning_disable nv_abi nv_hdrstop nv_no_pch";

constexpr std::string_view harmless_gcc_pragmas =
    "diagnostic system_header warning poison visibility ivdep unroll optimize target push_options pop_options";

/// Whether a `#pragma pack` uses no macro. NVRTC expands macros in this pragma, and nvcc doesn't.
bool is_plain_pack(std::span<const Token> words, const Preprocessed& text) {
  return std::ranges::none_of(words, [&](const Token& word) { return text.macro_words.contains(word.text); });
}

/// `pragma` is the text after `#pragma`.
std::optional<std::string> pragma_difference(std::string_view pragma, const Preprocessed& text) {
  const std::vector<Token> words = lex(pragma);
  if (words.empty() || matches_list(harmless_pragmas, words.front().text)) return std::nullopt;
  if (words.front().is("GCC") && words.size() > 1 && matches_list(harmless_gcc_pragmas, words[1].text))
    return std::nullopt;
  if (words.front().is("pack") && is_plain_pack(words, text)) return std::nullopt;
  return fmt::format("NVRTC may not treat this #pragma {} as nvcc does", words.front().text);
}

}  // namespace

bool is_persistent_pragma(std::string_view text) {
  return contains(text, "pack") || contains(text, "diag") || contains(text, "_macro") || contains(text, "visibility");
}

// A pragma in host code counts too, since an unknown one may act on all that follows.
void review_pragmas(KeptCode& code) {
  constexpr std::string_view word = "pragma";
  for (const TokenlessRange& pragma : code.text.pragmas) {
    const std::string_view line = pragma.range.text;
    if (auto what = pragma_difference(line.substr(std::min(line.find(word), line.size() - word.size()) + word.size()),
                                      code.text))
      code.differences.push_back({pragma.range, std::move(*what)});
  }
  for (std::size_t at = 0; at + 2 < code.tokens.size(); ++at) {
    if (!code.is(at, "_Pragma")) continue;
    const std::string_view literal = code.tokens[at + 2].text;
    if (auto what = pragma_difference(literal.substr(literal.find('"') + 1), code.text))
      code.add_difference(at, std::move(*what));
  }
}

}  // namespace cukload::detail
