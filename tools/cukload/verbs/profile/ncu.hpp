#pragma once

// Running this program's own `run` under Nsight Compute.

#include "options/options.hpp"
#include "verbs/profile/metrics.hpp"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

/// The command that was typed, as a `run`.
[[nodiscard]] std::vector<std::string> run_words(const Options& options);

/// The command that profiles one launch for each of `symbols`. `output` are ncu's options for where results go.
[[nodiscard]] std::vector<std::string> ncu_command(const std::filesystem::path& ncu,
                                                   std::span<const std::string> symbols, const Options& options,
                                                   const std::vector<std::string>& output);

/// Runs that command, and writes the file of `--report`. Throws, with ncu's own words, if no counters come of it.
[[nodiscard]] std::vector<Metrics> collect_metrics(const std::filesystem::path& ncu,
                                                   std::span<const std::string> symbols, const Options& options);

}  // namespace cukload::cli
