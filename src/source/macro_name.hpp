#pragma once

#include <string_view>

namespace cukload::detail {

/// "TILE" for what follows `-D` in "-DTILE=32".
[[nodiscard]] inline std::string_view macro_name(std::string_view define) {
  return define.substr(0, define.find_first_of("=("));
}

}  // namespace cukload::detail
