#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

[[nodiscard]] std::vector<std::string> shell_names();

/// The script that makes that shell ask `cukload --complete`. Throws `bad_option` for another shell.
[[nodiscard]] std::string_view completion_script(std::string_view shell);

}  // namespace cukload::cli
