#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace cukload::cli {

/// The rules that tell make or ninja what `output` was built from.
/// Throws `bad_option` for a name that their syntax can't hold.
[[nodiscard]] std::string depfile_rules(const std::filesystem::path& output,
                                        std::span<const std::filesystem::path> inputs);

}  // namespace cukload::cli
