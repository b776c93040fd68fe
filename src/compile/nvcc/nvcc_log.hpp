#pragma once

#include "compile/nvcc/staging.hpp"
#include "source/source_tree.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// nvcc's log as `split_diagnostics` gives NVRTC's: with the user's own paths, lines of text and columns.
[[nodiscard]] std::vector<std::string> read_nvcc_log(std::string_view log, const SourceTree& tree,
                                                     std::span<const Alias> aliases);

/// A line of one of the user's files.
struct UserLine {
  std::string place{};  ///< "k.cu:12".
  std::string_view text{};
};

/// The line that a diagnostic begins by naming, as `k.cu:12` or `k.cu(12)`, if it is the user's.
[[nodiscard]] std::optional<UserLine> line_named(std::string_view diagnostic, const SourceTree& tree);

}  // namespace cukload::detail
