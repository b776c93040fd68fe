#pragma once

#include "source/host_code/rewrite.hpp"
#include "source/launches/host_launches.hpp"

#include <vector>

namespace cukload::detail {

/// No more than these are reported.
inline constexpr std::size_t most_differences = 10;

/// Those of the text's uncertain conditionals and macro calls that can bear on device code.
[[nodiscard]] std::vector<Difference> uncertain_device_code(const Preprocessed& text, const Selection& selection,
                                                            const Rewrite& rewritten, const HostLaunches& launches);

}  // namespace cukload::detail
