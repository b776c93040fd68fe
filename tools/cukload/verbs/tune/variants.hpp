#pragma once

// From `--vary` and `--where` to variants.

#include <cukload/variant.hpp>

#include "job/build/job_spec.hpp"
#include "options/options.hpp"

#include <vector>

namespace cukload::cli {

/// Every variant that `--where` admits. Throws `bad_option` and `limit_exceeded`.
[[nodiscard]] std::vector<Variant> read_variants(const VaryOptions& vary, const job::JobSettings& settings);

/// Warns of each of the variant's names that neither the job's files nor the rest of the command line mentions.
void warn_of_unused_names(const Variant& variant, const Options& options, const job::JobSpec& spec);

}  // namespace cukload::cli
