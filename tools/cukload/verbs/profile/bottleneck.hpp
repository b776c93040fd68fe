#pragma once

#include "verbs/profile/counters.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

struct Bottleneck {
  std::string_view kind{};  ///< For programs: "bank_conflicts".
  std::string_view title{};
  std::string evidence{};
  std::string_view remedy{};
};

/// What holds the kernel back, the likeliest first. Empty if the counters are too few to tell.
[[nodiscard]] std::vector<Bottleneck> find_bottlenecks(const Counters& counters);

}  // namespace cukload::cli
