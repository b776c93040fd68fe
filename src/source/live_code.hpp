#pragma once

// Which of a source's text could be compiled, whatever macros the command line defines. Only that may be handed on.

#include "source/source_tree.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

enum class Reach : std::uint8_t {
  none,      ///< Only dead code names the file.
  probed,    ///< `__has_include` may ask whether it exists.
  included,  ///< It may be compiled.
};

/// A branch is dead if its condition is false by numbers alone, or by macros that the source itself has settled.
class LiveCode {
public:
  /// `tree` must outlive it.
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

/// Likewise for a text whose headers aren't known, and so by numbers alone.
[[nodiscard]] std::string without_dead_code(std::string_view text);

}  // namespace cukload::detail
