#pragma once

#include "output/json.hpp"
#include "verbs/profile/counters.hpp"

namespace cukload::cli {

/// The counters in plain words, and then the likely bottleneck.
void print_summary(const Counters& counters);
/// Sets "counters", "stalls" and "bottlenecks".
void add_summary(const Counters& counters, Json& document);

}  // namespace cukload::cli
