// Clusters, cooperative and dependent launches, priority and carve-out.

#include "runtime/fixture.hpp"

namespace cukload::test {
namespace {

struct WithIdle : WithKernels {
  Kernel idle = module.kernel("idle");

  void refused(const LaunchConfig& config, std::initializer_list<std::string_view> parts) const {
    const std::size_t before = stand_in::record().launches.size();
    check_error(ErrorCode::bad_launch, parts, [&] { idle.launch(config); });
    check_error(ErrorCode::bad_launch, parts, [&] { static_cast<void>(idle.plan(config)); });
    CHECK_EQ(stand_in::record().launches.size(), before);
  }
};

TEST_CASE_FIXTURE(WithIdle, "attributes reach the driver, on a first launch and on later ones, and don't linger") {
  for (int launch = 0; launch < 2; ++launch) {
    idle.launch({.grid = {4, 2},
                 .block = 32,
                 .cluster = {2, 2},
                 .cooperative = true,
                 .dependent = true,
                 .priority = -2,
                 .carveout = 0});
    const stand_in::Launch seen = last_launch();
    CHECK(seen.cluster == std::array{2U, 2U, 1U});
    CHECK(seen.cooperative);
    CHECK(seen.dependent);
    CHECK(seen.priority == -2);
    CHECK(seen.carveout == 0);
  }
  idle.launch(one_thread);
  const stand_in::Launch plain = last_launch();
  CHECK_EQ(plain.cluster[0], 0);
  CHECK_FALSE((plain.cooperative || plain.dependent || plain.priority || plain.carveout));
}

TEST_CASE_FIXTURE(WithIdle, "items are covered by whole clusters") {
  CHECK(idle.plan(cover(1100, 256, {.cluster = 4})).grid == Dim3(8));
  CHECK(idle.plan(cover(0, {.cluster = 4})).grid == Dim3(0));
}

TEST_CASE_FIXTURE(WithIdle, "a cluster of more than eight blocks is opted into, once") {
  idle.launch({.grid = 8, .block = 32, .cluster = 8});
  CHECK_EQ(count_calls("cuFuncSetAttribute"), 0);
  idle.launch({.grid = 16, .block = 32, .cluster = 16});
  idle.launch({.grid = 32, .block = 32, .cluster = 16});
  CHECK_EQ(count_calls("cuFuncSetAttribute"), 1);
}

TEST_CASE_FIXTURE(WithIdle, "attributes that can't run are refused with their rule") {
  refused({.grid = 6, .block = 32, .cluster = 4}, {"grid of 6", "clusters of 4"});
  refused({.grid = 4, .block = 32, .cluster = {2, 0}}, {"cluster", "its y is 0"});
  refused({.grid = 4, .block = 32, .cluster = -2}, {"cluster", "its x is -2"});
  refused({.grid = {8, 4}, .block = 32, .cluster = {8, 4}}, {"32 blocks", "16"});
  refused({.grid = 1, .block = 32, .priority = 3}, {"priority of 3", "negative"});
  refused({.grid = 1, .block = 32, .carveout = 101}, {"101", "percentage"});
  refused({.block = 32, .dependent = true}, {"no grid"});
}

TEST_CASE_FIXTURE(WithIdle, "a cooperative launch takes the largest grid that fits, and no larger") {
  const std::int64_t most = std::int64_t{132} * (2048 / 256);
  CHECK_EQ(idle.max_cooperative_blocks({.block = 256}), most);
  CHECK_EQ(idle.max_cooperative_blocks({.grid = 1, .block = 256, .shared_bytes = 200'000}), 132);
  idle.launch({.cooperative = true});
  CHECK_EQ(last_launch().grid[0], most);
  CHECK_EQ(last_launch().block[0], 256);
  CHECK_EQ(idle.plan({.block = 256, .cluster = 4, .cooperative = true}).grid.x % 4, 0);
  refused({.grid = most + 1, .block = 256, .cooperative = true}, {"1057", "132 SMs", "1,056 blocks"});
  refused({.grid = {2'000'000'000, 60'000, 60'000}, .block = 256, .cooperative = true}, {"cooperative grid"});
}

TEST_CASE_FIXTURE(WithStandIn, "a GPU before Hopper is named") {
  stand_in::set_arch(1, 86);
  const Kernel kernel = Device(1).load(Source::text("idle.cu", "__global__ void idle() {}")).kernel("idle");
  check_error(ErrorCode::bad_launch, {"sm_86", "sm_90"}, [&] { kernel.launch({.grid = 2, .block = 1, .cluster = 2}); });
  check_error(ErrorCode::bad_launch, {"sm_86", "sm_90"},
              [&] { kernel.launch({.grid = 2, .block = 1, .dependent = true}); });
}

}  // namespace
}  // namespace cukload::test
