#pragma once

#include "source/outline.hpp"
#include "source/preprocess/preprocessed.hpp"

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

/// The preprocessed tokens, with what is left out of them and put into them for NVRTC.
struct KeptCode {
  explicit KeptCode(const Preprocessed& whole) : text(whole), tokens(whole.tokens), kept(whole.tokens.size(), true) {}

  /// False past either end.
  [[nodiscard]] bool is(std::size_t at, std::string_view spelling) const noexcept {
    return at < tokens.size() && tokens[at].is(spelling);
  }

  void drop(TokenRange range) {
    for (std::size_t at = range.begin; at < range.end; ++at) kept[at] = false;
  }

  void replace(TokenRange range, std::string_view replacement) {
    for (const MacroToken& token : range.of(tokens)) replaced_words.insert(token.text);
    drop(range);
    inserted[range.begin] += replacement;
  }

  void add_difference(std::size_t at, std::string what) {
    differences.push_back({text.sites[tokens[at].site], std::move(what)});
  }

  const Preprocessed& text;
  TokenSpan tokens;
  std::vector<bool> kept;
  std::map<std::size_t, std::string> inserted{};  ///< The text to insert before a token, by the token's index.
  std::unordered_set<std::string_view> replaced_words{};
  std::vector<Difference> differences{};
};

}  // namespace cukload::detail
