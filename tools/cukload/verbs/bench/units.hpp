#pragma once

#include <string>

namespace cukload::cli {

/// "0.672 us", "51.20 us", "5.003 ms".
[[nodiscard]] std::string duration_text(double us);
/// "2.71 TB/s" for 2.71e12 and "B/s", in powers of 1000.
[[nodiscard]] std::string rate_text(double per_second, const char* unit);

}  // namespace cukload::cli
