#pragma once

#include "source/host_code/selection.hpp"
#include "source/preprocess/preprocessed.hpp"
#include "source/snapshot.hpp"

#include <string_view>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

/// The changes that turn the user's files into what NVRTC compiles. None adds or removes a line.
struct Rewrite {
  std::vector<std::vector<Edit>> edits{};  ///< For each of the tree's files.
  std::vector<bool> kept_sites{};
  std::optional<Site> written_out{};  ///< The first macro call that is replaced by a part of what it gives.
  /// The identifiers that the kept code uses, before and after its macros are expanded.
  std::unordered_set<std::string_view> words{};
  std::unordered_set<std::string_view> tested{};  ///< Those that conditionals use.
};

[[nodiscard]] Rewrite rewrite(const SourceTree& tree, const Preprocessed& text, const Selection& selection,
                              const HostEnvironment& host);

}  // namespace cukload::detail
