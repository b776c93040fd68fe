#pragma once

#include <string>
#include <string_view>

namespace cukload::detail {

/// Whether the bytes are text in an encoding that `decode_text` reads, and not binary data.
[[nodiscard]] bool is_text(std::string_view bytes);

/// Converts a text file's bytes to UTF-8 with no byte-order mark and with LF line ends.
///
/// UTF-16 and UTF-32 are converted. Single-byte encodings keep their bytes, as they do under nvcc.
[[nodiscard]] std::string decode_text(std::string_view bytes);

}  // namespace cukload::detail
