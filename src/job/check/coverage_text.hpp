#pragma once

// The words for how much of a buffer was written.

#include <cukload/launch.hpp>

#include "job/check/coverage.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace cukload::job {

/// "32,768 written (3.1%)", or "changed" where no more is known. Only all is 100%, and only none is 0%.
[[nodiscard]] std::string coverage_text(const Coverage& coverage);

/// "nothing changed from [32, 0] (index 32768) to the end"; nothing if there is no gap.
[[nodiscard]] std::optional<std::string> gap_text(const Coverage& coverage, const Shape& shape);

/// A warning, if the gap suggests that the launch is too small for the buffer.
[[nodiscard]] std::optional<std::string> shape_warning(std::string_view name, const Coverage& coverage,
                                                       const Shape& shape, const LaunchConfig& launch);

}  // namespace cukload::job
