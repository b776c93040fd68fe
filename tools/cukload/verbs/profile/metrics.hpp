#pragma once

// Nsight Compute's raw page, as it prints it with --csv.

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

/// One launch's values, by metric. One that is no number, such as "n/a", is absent.
using Metrics = std::map<std::string, double, std::less<>>;

/// One for each launch in `text`. ncu's messages may surround the table. Numbers are in base units and
/// the C locale, and may be grouped by commas.
[[nodiscard]] std::vector<Metrics> read_metrics(std::string_view text);

}  // namespace cukload::cli
