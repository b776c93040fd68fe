#pragma once

#include "source/host_code/selection.hpp"
#include "source/preprocess/preprocessed.hpp"
#include "source/snapshot.hpp"

#include <string_view>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

/// The changes that turn the user's files into what NVRTC compiles. Every line keeps its number.
struct Rewrite {
  std::vector<std::vector<Edit>> edits{};  ///< For each of the tree's files.
  std::vector<bool> kept_sites{};
  /// The sites of the macro calls that are replaced by their expansions.
  std::unordered_set<std::size_t> written_out{};
  std::optional<SourceRange> first_edit{};
  std::vector<Difference> differences{};
  /// The identifiers that the kept code uses, before and after its macros are expanded.
  std::unordered_set<std::string_view> words{};
  std::unordered_set<std::string_view> tested{};  ///< The identifiers that conditionals use.
};

[[nodiscard]] Rewrite rewrite(const SourceTree& tree, const Preprocessed& text, std::span<const Entity> entities,
                              const Selection& selection, const HostEnvironment& host);

}  // namespace cukload::detail
