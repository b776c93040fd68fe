#pragma once

#include <cukload/costs.hpp>

namespace cukload::detail {

void add_cost(Costs& costs, const Cost& cost);
void add_costs(Costs& costs, const Costs& others);

}  // namespace cukload::detail
