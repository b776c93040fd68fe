#pragma once

// From `--vary` and `--where` to variants, and from a variant to a command line of its own.

#include <cukload/variant.hpp>

#include "options/options.hpp"

#include <set>
#include <string>
#include <vector>

namespace cukload::cli {

/// Every variant that `--where` admits. Throws `bad_option` and `limit_exceeded`.
[[nodiscard]] std::vector<Variant> read_variants(const Options& options);

/// The names that `-k` uses and the source declares as template parameters. A macro would break that declaration.
[[nodiscard]] std::set<std::string> template_parameters(const Options& options, const Compiler& compiler);

/// The options with the variant's values in the kernel's name, in expressions and, but for `not_macros`, as macros.
[[nodiscard]] Options with_variant(Options options, const Variant& variant, const std::set<std::string>& not_macros);

}  // namespace cukload::cli
