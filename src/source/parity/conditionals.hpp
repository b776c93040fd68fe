#pragma once

#include "source/host_code/rewrite.hpp"
#include "source/launches/host_launches.hpp"

#include <vector>

namespace cukload::detail {

/// At most this many differences are reported.
inline constexpr std::size_t most_differences = 10;

/// The uncertain conditionals and macro calls that can affect device code.
[[nodiscard]] std::vector<Difference> uncertain_device_code(const Preprocessed& text, const Selection& selection,
                                                            const Rewrite& rewritten, const HostLaunches& launches);

}  // namespace cukload::detail
