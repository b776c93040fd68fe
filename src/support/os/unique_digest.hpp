#pragma once

#include <string>

namespace cukload::detail {

/// 64 hexadecimal digits that no other writer has, to name a new file by.
[[nodiscard]] std::string unique_digest();

}  // namespace cukload::detail
