#include "image/target.hpp"

#include "harness/check.hpp"

namespace cukload::detail {

TEST_CASE("a target is written as it was read") {
  for (const std::string_view text : {"sm_75", "sm_90a", "sm_100f", "compute_90", "compute_120a"}) {
    CHECK(to_string(parse_target(text)) == text);
  }
  for (const std::string_view text : {"", "sm_", "sm_a", "sm_9", "sm_-90", "sm_90b", "sm90", "90", "sm_99999999999"}) {
    CHECK_FALSE(try_parse_target(text).has_value());
  }
  test::check_error(ErrorCode::bad_option, {"'hopper'", "sm_90"}, [] { static_cast<void>(parse_target("hopper")); });
}

TEST_CASE("machine code runs within its generation, and plain PTX on anything newer") {
  const auto runs = [](std::string_view code, int gpu) { return runs_on(parse_target(code), gpu); };
  CHECK(runs("sm_80", 89));
  CHECK_FALSE(runs("sm_86", 80));
  CHECK_FALSE(runs("sm_89", 90));
  CHECK(runs("compute_75", 120));
  CHECK_FALSE(runs("compute_90", 89));
  CHECK(runs("sm_90a", 90));
  CHECK_FALSE(runs("sm_100a", 103));
  CHECK_FALSE(runs("compute_90a", 100));
  CHECK(runs("sm_100f", 103));
  CHECK_FALSE(runs("compute_100f", 120));
}

}  // namespace cukload::detail
