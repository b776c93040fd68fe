#pragma once

#include "source/host_headers/host_environment.hpp"
#include "source/macros.hpp"
#include "source/preprocess/header_summaries.hpp"
#include "source/source_tree.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

/// A piece of one of the tree's files.
struct SourceRange {
  std::string_view text{};
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  bool is_call_part = false;  ///< Inside the parentheses of a macro call that began at an earlier site.
};

/// A header that the user's text includes, and that isn't theirs.
struct OutsideInclude {
  std::string name{};
  HeaderRole role = HeaderRole::missing;
  SourceRange directive{};
  bool is_angled = false;
};

/// A pragma or a skipped branch. It yields no tokens, so `next_site` gives its position among the tokens.
struct TokenlessRange {
  SourceRange range{};
  std::size_t next_site = 0;
};

/// Something that NVRTC isn't known to treat as nvcc does.
struct Difference {
  SourceRange place{};
  std::string what{};  ///< Reads like "NVRTC ignores the attribute vector_size".
};

/// A conditional whose outcome under nvcc isn't known. Its branches are taken on a guess.
struct UncertainConditional {
  std::string reason{};
  SourceRange conditional{};  ///< From the directive that can't be decided to its `#endif`.
  std::size_t first_site = 0;
  std::size_t end_site = 0;
};

/// A macro call, or a word, whose meaning under nvcc isn't known.
struct UncertainCode {
  std::string reason{};
  std::size_t site = 0;
  /// Matters only if cukload expands the macro, since NVRTC expands it as nvcc does.
  bool only_if_written_out = false;
};

/// The user's text as nvcc's device pass would see it, with only their own macros expanded.
///
/// The result only guides which code is left out, and the compiler still does the real preprocessing. If a conditional
/// depends on an unknown toolkit macro, every branch that may be taken is included.
struct Preprocessed {
  static constexpr std::size_t max_include_depth = 200;
  static constexpr std::size_t max_conditional_depth = 256;

  std::vector<MacroToken> tokens{};  ///< Each one's `site` is an index into `sites`.
  std::vector<SourceRange> sites{};  ///< The code's tokens before expansion, in order.
  std::vector<OutsideInclude> includes{};
  std::vector<TokenlessRange> pragmas{};
  std::vector<TokenlessRange> skipped{};  ///< The branches not taken, each once.
  std::vector<UncertainConditional> uncertain_conditionals{};
  std::vector<UncertainCode> uncertain_code{};
  /// The sites of macro calls that NVRTC would expand differently.
  std::unordered_set<std::size_t> calls_to_write_out{};
  std::vector<Difference> differences{};  ///< Differences that matter whichever code is left out.
  /// Edits that make directives behave under NVRTC as under nvcc, by the address of each directive's `#`.
  std::unordered_map<const char*, Edit> directive_edits{};
  /// The words in every definition of each macro, including definitions in skipped branches.
  std::unordered_map<std::string_view, std::vector<std::string_view>> macro_words{};
  std::vector<std::string_view> tested{};  ///< The words in conditionals.
  /// The leading headers that were summarised. Their code and conditionals are in none of the fields above.
  std::vector<SharedHeaderSummary> summaries{};
  std::shared_ptr<const void> storage{};  ///< Holds the text that macros made.
};

/// Throws `limit_exceeded` past the limits. The result refers to the tree and the environment. Give
/// `summaries` only for a source that is compiled as written, and never edited.
[[nodiscard]] Preprocessed preprocess(const SourceTree& tree, const HostEnvironment& host,
                                      std::span<const std::string> defines, HeaderSummaries* summaries = nullptr);

}  // namespace cukload::detail
