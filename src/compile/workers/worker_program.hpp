#pragma once

#include <filesystem>

namespace cukload::detail {

/// The worker in a usual place near a library or program, with links resolved; empty if none there can be trusted.
[[nodiscard]] std::filesystem::path worker_near(const std::filesystem::path& shipped);

/// The worker that came with this library or program; empty if there is none.
[[nodiscard]] std::filesystem::path find_worker_program();

}  // namespace cukload::detail
