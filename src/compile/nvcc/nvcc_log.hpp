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
                                                     std::span<const PathAlias> aliases);

/// The header that an error of the preprocessor's says is missing, if it says that.
[[nodiscard]] std::optional<std::string> header_not_found(std::string_view error);

/// Whether an error is the source's own, so that the same compile would give it again. A full disk or a killed stage
/// is not.
[[nodiscard]] bool is_source_error(std::string_view error);

}  // namespace cukload::detail
