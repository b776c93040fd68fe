#pragma once

// Running the programs that are measured, and building their baselines.

#include "support/os/process.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::benchmarks {

/// Runs a program, and throws with its output unless it succeeds: a failure must never count as a fast run.
detail::ProcessResult run_checked(const detail::Command& command);

/// The wall time of `run_checked`.
[[nodiscard]] double seconds_to_run(const detail::Command& command);

[[nodiscard]] std::string this_program();

/// A file in tools/benchmarks/baselines.
[[nodiscard]] std::filesystem::path baseline_file(std::string_view name);

[[nodiscard]] bool has_nvcc();

/// The command that builds a baseline for the GPU at hand.
[[nodiscard]] detail::Command nvcc_command(std::string_view baseline, const std::filesystem::path& output,
                                           const std::vector<std::string>& flags = {});

}  // namespace cukload::benchmarks
