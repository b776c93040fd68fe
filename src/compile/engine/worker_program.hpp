#pragma once

#include <filesystem>

namespace cukload::detail {

/// The worker that came with this library or program; empty if there is none.
[[nodiscard]] std::filesystem::path find_worker_program();

}  // namespace cukload::detail
