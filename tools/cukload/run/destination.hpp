#pragma once

#include "options/options.hpp"

#include <filesystem>
#include <string_view>

namespace cukload::cli {

/// For the file that `option` is to write. Throws `bad_option` if it holds code or data, and `io` if it can't be
/// written.
void require_destination(std::string_view option, const std::filesystem::path& file, const Options& options);

}  // namespace cukload::cli
