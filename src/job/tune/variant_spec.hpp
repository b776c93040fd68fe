#pragma once

#include <cukload/variant.hpp>

#include "job/build/job_spec.hpp"

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::job {

/// Splits at the commas outside brackets, and trims the items.
[[nodiscard]] std::vector<std::string> split_values(std::string_view text);

/// The template parameters that the launches' kernel names mention. A macro with such a name would break the template's
/// declaration.
[[nodiscard]] std::set<std::string> template_parameters(const JobSpec& spec, const Compiler& compiler);

/// Puts the variant's values into the kernels' names, the formulas and the macros. `template_names` become no macros.
[[nodiscard]] JobSpec with_variant(JobSpec spec, const Variant& variant, const std::set<std::string>& template_names);

}  // namespace cukload::job
