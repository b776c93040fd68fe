#pragma once

// Arguments that are given as numbers, addresses and arrays, and not as text.

#include "job/plan/arguments/value.hpp"
#include "job/spec/argument.hpp"

#include <string>

namespace cukload::job {

/// A number or an address as `read_value` takes it for that target, so that one reader checks all values.
[[nodiscard]] std::string spelled_for(const ValueTarget& target, const ArgumentValue& value);

/// A pointer to a copy of the array. Throws `bad_argument` if the target can't take its numbers.
[[nodiscard]] ParsedValue read_host_array(const ValueTarget& target, const HostArray& array);

}  // namespace cukload::job
