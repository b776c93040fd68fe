#pragma once

// Preprocessing a large library, such as CuTe, takes as long as NVRTC takes to compile a kernel with that library
// precompiled. So the result is kept for each header that comes before any code.

#include "source/declarations.hpp"
#include "source/source_tree.hpp"

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cukload::detail {

/// A lasting change that a directive makes to the preprocessor's state.
struct PreprocessorChange {
  std::vector<Token> macro_directive{};  ///< The words of a `#define`, an `#undef`, or a pragma about a macro.
  std::string once_file{};               ///< The path of a file that has `#pragma once`.
  std::string outside_header{};          ///< The name of an included header that isn't the user's.
};

/// All that compiling a source as written needs to know of a header, and of the headers that it includes.
struct HeaderSummary {
  std::vector<PreprocessorChange> changes{};
  Declarations declarations{};
  bool has_unannotated_function = false;
  bool tests_for_nvrtc = false;
  std::vector<SharedSourceText> texts{};  ///< What the tokens of `changes` refer to.
};

using SharedHeaderSummary = std::shared_ptr<const HeaderSummary>;

/// The most recently used summaries of a compiler. Thread-safe.
class HeaderSummaries {
public:
  /// Null if there is none.
  [[nodiscard]] SharedHeaderSummary find(const std::string& key);
  void store(const std::string& key, SharedHeaderSummary summary);

private:
  using Entries = std::list<std::pair<std::string, SharedHeaderSummary>>;

  std::mutex mutex_;
  Entries entries_;  // The most recently used first.
};

/// Summarises the leading headers of one pass of the preprocessor, which tells it of every change to its state.
class HeaderSummariser {
public:
  /// The summariser's state as a header begins.
  struct HeaderStart {
    std::string key{};  ///< Identifies the header's text, and all that came before it.
    std::size_t changes = 0;
    std::size_t summaries = 0;
    std::vector<std::size_t> files{};  ///< The files that the header can reach, itself included.
  };

  /// `setup` identifies the macros that are defined before the source.
  HeaderSummariser(const SourceTree& tree, HeaderSummaries& store, std::string_view setup);

  /// Whether a tree is large enough for summaries to save time.
  [[nodiscard]] static bool pays_for(const SourceTree& tree);

  void note(PreprocessorChange change);
  [[nodiscard]] HeaderStart begin(std::size_t file) const;

  /// Uses the header's stored summary, whose changes the caller must then make. Null if there is no summary.
  [[nodiscard]] const HeaderSummary* reuse(const HeaderStart& start);

  /// Stores a summary of the header that gave these tokens. Returns false if the header leaves a brace open, so that
  /// its tokens must be read together with those that follow.
  [[nodiscard]] bool summarise(const HeaderStart& start, TokenSpan tokens, bool tests_for_nvrtc);

  /// The summaries of the outermost headers so far.
  [[nodiscard]] const std::vector<SharedHeaderSummary>& summaries() const noexcept { return summaries_; }

private:
  const SourceTree& tree_;
  HeaderSummaries& store_;
  std::string state_;  // A digest of the setup and of every change since.
  std::vector<PreprocessorChange> changes_;
  std::vector<SharedHeaderSummary> summaries_;
};

}  // namespace cukload::detail
