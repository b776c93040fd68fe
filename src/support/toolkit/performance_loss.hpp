#pragma once

#include <string_view>

namespace cukload::detail {

/// How ptxas begins a warning about speed, which it prints as mere information.
inline constexpr std::string_view performance_loss_mark = "Potential Performance Loss: ";

}  // namespace cukload::detail
