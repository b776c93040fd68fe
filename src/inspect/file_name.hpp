#pragma once

#include <string>
#include <string_view>

namespace cukload::detail {

/// Decodes a source file's name, given the text between the quotes in PTX's `.file` or in nvdisasm's line information.
[[nodiscard]] std::string unescape_file_name(std::string_view written);

}  // namespace cukload::detail
