#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cukload::detail {

/// Which of the targets suits a GPU of architecture `gpu`, such as 90, best. Nothing if none runs there.
[[nodiscard]] std::optional<std::size_t> best_target(std::span<const std::string> targets, int gpu);

/// Throws `wrong_target`, saying where each of the targets that `name` holds would run.
[[noreturn]] void fail_no_target(std::string_view name, std::span<const std::string> targets, int gpu);

}  // namespace cukload::detail
