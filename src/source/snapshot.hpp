#pragma once

#include "source/source_tree.hpp"

#include <string>
#include <vector>

namespace cukload::detail {

struct NamedText {
  std::string name{};
  std::string text{};
};

/// Why a compiler can't be given the tree from memory alone; empty if it can.
[[nodiscard]] std::string why_no_snapshot(const SourceTree& tree);

/// The tree as a compiler takes it from memory, the source first. Each `#include` of one of the user's
/// headers names it by its path, so nothing is looked up on disk, where it may have changed since.
[[nodiscard]] std::vector<NamedText> snapshot(const SourceTree& tree);

}  // namespace cukload::detail
