#pragma once

// Assembles the catalogue's entries into the prelude and the headers that one file needs.

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

namespace cukload::detail {

using WordSet = std::unordered_set<std::string_view>;

/// What decides which entries a file can see.
struct PreludeRequest {
  const WordSet* words = nullptr;
  const WordSet* own_types = nullptr;
  std::span<const std::string> included{};
  bool has_toolkit_header = false;
  /// The source includes a header that may bring in much of the standard library.
  bool has_other_header = false;
  /// Whether one of the included headers may define a macro.
  std::function<bool(std::string_view)> may_define{};
};

/// The result may contain placeholders such as `@gcc@`.
[[nodiscard]] std::string prelude_text(const PreludeRequest& request);

[[nodiscard]] std::string header_text(std::string_view header, const WordSet& words);

}  // namespace cukload::detail
