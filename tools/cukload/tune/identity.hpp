#pragma once

// What a command line's results are stored under.

#include "options/options.hpp"
#include "tuning/key.hpp"

#include <filesystem>
#include <string>

namespace cukload::cli {

/// The typed arguments, as `TuningProblem::size`: those in order, then the named ones sorted; `1K` as `1024`.
[[nodiscard]] std::string problem_size(const Options& options);

/// It reads the source anew. The launch's shape and the checks are no part of it.
[[nodiscard]] detail::TuningKey key_of(const Options& options, const DeviceInfo& gpu, const Compiler& compiler);

/// What else a sweep's results depend on: the shape and the checks.
[[nodiscard]] std::string method_of(const Options& options);

/// Keeps the launch that a sweep's variants are timed with, so that `--tuned` needn't repeat it.
void save_launch(const std::filesystem::path& folder, const detail::TuningKey& key, std::string_view sweep,
                 const Options& options);

/// Adds that launch to `options`; false if none is kept. Throws `not_found` if they ask for another.
[[nodiscard]] bool apply_launch(const std::filesystem::path& folder, const detail::TuningKey& key,
                                std::string_view sweep, Options& options);

/// Copies the launches that are kept in `from`, if it is a folder with any.
void merge_launches(const std::filesystem::path& from, const std::filesystem::path& folder);

}  // namespace cukload::cli
