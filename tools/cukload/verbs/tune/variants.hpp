#pragma once

// From `--vary` and `--where` to variants.

#include <cukload/variant.hpp>

#include "options/options.hpp"

#include <vector>

namespace cukload::cli {

/// Every variant that `--where` admits. Throws `bad_option` and `limit_exceeded`.
[[nodiscard]] std::vector<Variant> read_variants(const VaryOptions& vary, const job::JobSettings& settings);

}  // namespace cukload::cli
