#pragma once

#include "source/source_tree.hpp"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// The empty header that NVRTC includes in place of a header that is left out.
inline constexpr std::string_view omitted_header = "__cukload_omitted.h";

struct NamedText {
  std::string name{};
  std::string text{};
};

struct Edit {
  std::string_view text{};  ///< A part of a file's text.
  std::string replacement{};
};

struct SnapshotChanges {
  std::span<const std::vector<Edit>> edits{};  ///< For each file, in the order of their places.
  /// The header to include in place of one that isn't the user's, if any.
  std::function<std::optional<std::string>(const Include& include, const std::string& name)> outside{};
  /// Leave the other includes as they are, for a compiler that reads headers from disk.
  bool keeps_own_includes = false;
};

/// Why a compiler can't be given the tree from memory alone; empty if it can.
[[nodiscard]] std::string why_no_snapshot(const SourceTree& tree);

/// The tree as a compiler takes it from memory, the source first. Each `#include` of one of the user's
/// headers names it by its path, so nothing is looked up on disk, where it may have changed since.
[[nodiscard]] std::vector<NamedText> snapshot(const SourceTree& tree, const SnapshotChanges& changes);

/// The names in that snapshot's includes that aren't the user's headers.
[[nodiscard]] std::vector<std::string> outside_headers(const SourceTree& tree, const SnapshotChanges& changes);

}  // namespace cukload::detail
