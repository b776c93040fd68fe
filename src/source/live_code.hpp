#pragma once

// Which of a source's text could be compiled, whatever macros are defined. Only that may be handed on.

#include "source/source_tree.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// The text with only the line ends left of each branch that no macro can select, such as that of an `#if 0`.
[[nodiscard]] std::string without_dead_code(std::string_view text);

enum class Reach : std::uint8_t {
  none,      ///< Only dead code names the file.
  probed,    ///< `__has_include` may ask whether it exists.
  included,  ///< It may be compiled.
};

/// For each of the tree's files.
[[nodiscard]] std::vector<Reach> reach_of(const SourceTree& tree);

}  // namespace cukload::detail
