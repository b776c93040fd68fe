#pragma once

// What a command line's results are stored under.

#include "job/build/job_spec.hpp"
#include "options/options.hpp"
#include "tuning/key.hpp"

#include <filesystem>
#include <string>

namespace cukload::cli {

/// The typed arguments, as `TuningProblem::size`: those in order, then the named ones sorted; `1K` as `1024`.
[[nodiscard]] std::string problem_size(const job::LaunchSpec& launch);

/// The key that results are stored under. Reads the headers again on each call. The launch's shape and the checks are
/// no part of the key.
[[nodiscard]] detail::TuningKey key_of(const job::JobSpec& spec, const DeviceInfo& gpu, const Compiler& compiler);

/// What else a sweep's results depend on: the shape and the checks.
[[nodiscard]] std::string method_of(const Options& options);

/// Keeps the launch that a sweep's variants are timed with, so that `--tuned` needn't repeat it.
void save_launch(const std::filesystem::path& folder, const detail::TuningKey& key, std::string_view sweep,
                 const job::LaunchSpec& launch);

/// Applies the saved launch to `launch`. Returns false if none was saved, and throws `not_found` if `launch` asks for a
/// different shape.
[[nodiscard]] bool apply_launch(const std::filesystem::path& folder, const detail::TuningKey& key,
                                std::string_view sweep, job::LaunchSpec& launch);

/// Copies the launches that are kept in `from`, if it is a folder with any.
void merge_launches(const std::filesystem::path& from, const std::filesystem::path& folder);

}  // namespace cukload::cli
