#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cukload::cli {

/// The strings, numbers, truths and flat lists at the top of a JSON object, as text. Empty for anything else.
[[nodiscard]] std::map<std::string, std::string> json_fields(std::string_view text);

}  // namespace cukload::cli
