#pragma once

#include "compile/nvcc/staging.hpp"
#include "support/os/tracked_files.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Takes what the preprocessor's `-v` printed out of nvcc's log, and gives the folders that it searched, and
/// those that it would have searched had they existed.
[[nodiscard]] std::vector<std::string> take_search_folders(std::string& log);

/// The headers outside the workspace that the preprocessor read or looked for, going by its output.
/// `also_sought` are names that it may have looked for besides.
[[nodiscard]] TrackedFiles headers_read(std::string_view preprocessed, std::span<const std::string> folders,
                                        const StagedSource& staged, std::span<const std::string> also_sought);

}  // namespace cukload::detail
