#pragma once

#include "source/source_tree.hpp"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// The empty header that NVRTC includes in place of a header that is left out.
inline constexpr std::string_view omitted_header = "__cukload_omitted.h";

struct NamedText {
  std::string name{};
  std::string text{};
  /// If not empty, a digest that identifies the text, and took far less time than hashing the text.
  std::string digest{};

  static auto fields(auto& self) { return std::tie(self.name, self.text); }
};

struct Edit {
  std::string_view text{};  ///< A part of a file's text.
  std::string replacement{};
};

struct SnapshotChanges {
  std::span<const std::vector<Edit>> edits{};  ///< The edits for each file, in text order.
  /// The header to include in place of one that isn't the user's, if any.
  std::function<std::optional<std::string>(const Include& include, const std::string& name)> outside{};
  /// Leave the other includes as they are, for a compiler that reads headers from disk.
  bool keeps_own_includes = false;
  /// Let the toolkit's headers include the headers in memory that are named like the system's.
  bool offers_system_headers = false;
};

/// Why the compiler must read the user's headers from disk. Empty if a snapshot in memory is enough.
[[nodiscard]] std::string why_no_snapshot(const SourceTree& tree);

/// The tree's files, ready to compile from memory, with the source first. Each `#include` of a user's header is
/// rewritten to that header's path, so the compiler never reads a file on disk that may have changed.
[[nodiscard]] std::vector<NamedText> snapshot(const SourceTree& tree, const SnapshotChanges& changes);

/// The headers that the snapshot includes or tests for, other than the user's own.
[[nodiscard]] std::vector<std::string> outside_headers(const SourceTree& tree, const SnapshotChanges& changes);

}  // namespace cukload::detail
