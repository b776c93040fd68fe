#pragma once

#include <string>
#include <string_view>

namespace cukload::detail {

/// The name of a source file, from what stands between the quotes of PTX's `.file` or of nvdisasm's line information.
[[nodiscard]] std::string unescape_file_name(std::string_view written);

}  // namespace cukload::detail
