#pragma once

#include "compile/nvcc/staging.hpp"
#include "support/os/tracked_files.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Removes the output of the preprocessor's `-v` from nvcc's log. Returns the include folders that it lists, including
/// those that don't exist.
[[nodiscard]] std::vector<std::string> take_search_folders(std::string& log);

/// The headers outside the workspace that the preprocessor read or looked for, found from its output. `also_sought` are
/// more names that the preprocessor may have looked for.
[[nodiscard]] TrackedFiles headers_read(std::string_view preprocessed, std::span<const std::string> folders,
                                        const StagedSource& staged, std::span<const std::string> also_sought);

}  // namespace cukload::detail
