#pragma once

// A winner's values become macros, so whoever can write tuning results can run code. A group may share them, as the
// shards of a sweep do; what every user may write to is refused. Each of these throws `io`.

#include <filesystem>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The most that a new file allows, whatever the umask.
inline constexpr unsigned tuning_file_mode = 0664;

/// Throws if every user may write to the folder. A missing folder passes.
void check_tuning_folder(const std::filesystem::path& folder);
/// Creates the folder if it is missing, and checks it.
void make_tuning_folder(const std::filesystem::path& folder);

[[nodiscard]] std::string read_tuning_file(const std::filesystem::path& file);

[[noreturn]] void fail_tuning_folder(std::string_view action, const std::filesystem::path& folder, int error_number);

}  // namespace cukload::detail
