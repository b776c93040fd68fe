#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The index of the best target for a GPU of architecture `gpu`, such as 90. Returns nothing if no target runs on that
/// GPU.
[[nodiscard]] std::optional<std::size_t> best_target(std::span<const std::string> targets, int gpu);

/// Throws `wrong_target`, listing the targets of the file `name` and the GPUs that each target needs.
[[noreturn]] void fail_no_target(std::string_view name, std::span<const std::string> targets, int gpu);

}  // namespace cukload::detail
