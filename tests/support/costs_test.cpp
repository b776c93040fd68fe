#include "support/costs.hpp"

#include "harness/check.hpp"

namespace cukload {

TEST_CASE("costs are kept in order of their start, and the chart shows overlap") {
  Costs costs;
  detail::add_cost(costs, {.phase = Phase::compile, .start_ms = 110, .ms = 10});
  detail::add_cost(costs, {.phase = Phase::context, .start_ms = 100, .ms = 40});
  detail::add_cost(costs, {.phase = Phase::resolve, .start_ms = 130, .ms = 0.01});
  CHECK(costs.phases().front().phase == Phase::context);
  CHECK(costs.elapsed_ms() == 40);
  CHECK(costs.ms(Phase::compile) == 10);
  CHECK_FALSE(costs.has(Phase::link));
  test::check_contains(to_string(costs), {"context         40.000 ms  " + std::string(40, '#') + "\n",
                                          "compile         10.000 ms            ##########\n", " |\n"});
}

}  // namespace cukload
