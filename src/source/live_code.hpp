#pragma once

// Finds the text that could be compiled under some set of `-D` macros. Only that text is embedded.

#include "source/source_tree.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

enum class Reach : std::uint8_t {
  none,      ///< Only dead code names the file.
  probed,    ///< `__has_include` may ask whether it exists.
  included,  ///< The file may be compiled.
};

/// A branch is dead if its condition is false given only literals, and macros whose values the source itself fixes.
class LiveCode {
public:
  /// `tree` must outlive this object.
  explicit LiveCode(const SourceTree& tree);

  /// For each of the tree's files.
  [[nodiscard]] const std::vector<Reach>& reach() const noexcept { return reach_; }
  /// An included file's text, with only the line ends left of each dead branch.
  [[nodiscard]] std::string text(std::size_t file) const;

private:
  const SourceTree& tree_;
  std::vector<Reach> reach_;
  std::vector<std::vector<std::string_view>> dead_;
};

/// Removes the dead branches from a text whose headers aren't known. Only conditions made of literals are decided.
[[nodiscard]] std::string without_dead_code(std::string_view text);

}  // namespace cukload::detail
