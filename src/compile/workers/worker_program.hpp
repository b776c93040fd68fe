#pragma once

#include <filesystem>

namespace cukload::detail {

/// Looks for the worker in the usual places near a library or program, and resolves symlinks. Empty if no trusted
/// worker is there.
[[nodiscard]] std::filesystem::path worker_near(const std::filesystem::path& shipped);

/// The worker that came with this library or program; empty if there is none.
[[nodiscard]] std::filesystem::path find_worker_program();

}  // namespace cukload::detail
