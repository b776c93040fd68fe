#pragma once

#include "compile/nvcc/staging.hpp"
#include "source/source_tree.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Splits nvcc's log like `split_diagnostics`, and restores the user's own paths, quoted lines and columns.
[[nodiscard]] std::vector<std::string> read_nvcc_log(std::string_view log, const SourceTree& tree,
                                                     std::span<const PathAlias> aliases);

/// The name of the missing header, if the error is the preprocessor's report of one.
[[nodiscard]] std::optional<std::string> header_not_found(std::string_view error);

/// Whether the source caused the error, so that compiling again would repeat it. False for a full disk or a killed
/// tool.
[[nodiscard]] bool is_source_error(std::string_view error);

}  // namespace cukload::detail
