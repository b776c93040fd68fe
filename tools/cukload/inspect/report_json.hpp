#pragma once

#include "inspect/survey.hpp"
#include "output/json.hpp"

namespace cukload::cli {

/// An entry of `kernels`.
[[nodiscard]] Json finding_json(const Finding& finding, const Subject& subject);
/// An entry of `members`.
[[nodiscard]] Json member_json(const Subject& subject, std::size_t index);

}  // namespace cukload::cli
