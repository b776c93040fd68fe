#include "runtime/fixture.hpp"

#include <array>
#include <cstdint>
#include <limits>

namespace cukload::test {
namespace {

using Extents = std::array<unsigned, 3>;

constexpr std::size_t kib = 1024;

/// A kernel named `gemm`, with no parameters and these directives.
/// With no toolkit the stand-in assembles the PTX, and so decides its registers.
Kernel ptx_kernel(const std::string& directives) {
  const auto ptx =
      ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry gemm()\n" + directives + "\n{ ret; }";
  return Device(0, Compiler({.toolkit = "/no/toolkit"})).load(Image::text("gemm.ptx", ptx)).kernel("gemm");
}

void check_refused(const Kernel& kernel, const LaunchConfig& config, std::initializer_list<std::string_view> parts) {
  const std::size_t before = count_calls("cuLaunchKernel");
  const std::string message = check_error(ErrorCode::bad_launch, parts, [&] { (void)kernel.plan(config); });
  check_contains(message, {kernel.info().name});
  ArgumentList arguments;
  while (arguments.size() < kernel.info().params.size()) arguments.add(nullptr);
  check_error(ErrorCode::bad_launch, parts, [&] { kernel.launch(config, arguments); });
  CHECK_EQ(count_calls("cuLaunchKernel"), before);
}

/// Launches over `items`, and checks that the grid has just enough blocks. Returns the block's threads.
unsigned check_covers(const Kernel& kernel, Dim3 items) {
  kernel.launch(cover(items));
  const stand_in::Launch launch = last_launch();
  const std::array wanted{items.x, items.y, items.z};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    CHECK_EQ(launch.grid[axis], (wanted[axis] + launch.block[axis] - 1) / launch.block[axis]);
  }
  const LaunchConfig plan = kernel.plan(cover(items));
  CHECK(plan.grid == Dim3(launch.grid[0], launch.grid[1], launch.grid[2]));
  CHECK(plan.block == Dim3(launch.block[0], launch.block[1], launch.block[2]));
  return launch.block[0] * launch.block[1] * launch.block[2];
}

int shared_limit(const Device& gpu, const Kernel& kernel) {
  int bytes = 0;
  cuCtxPushCurrent(gpu.native());
  cuFuncGetAttribute(&bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel.native());
  cuCtxPopCurrent(nullptr);
  return bytes;
}

TEST_CASE_FIXTURE(WithKernels, "a given shape and stream reach the driver as they are") {
  const Kernel idle = module.kernel("idle");
  idle.launch({.grid = {5, 6, 7}, .block = {8, 4, 2}, .shared_bytes = 100, .stream = side_stream()});
  CHECK(last_launch().grid == Extents{5, 6, 7});
  CHECK(last_launch().block == Extents{8, 4, 2});
  CHECK_EQ(last_launch().shared_bytes, 100);
  CHECK_EQ(last_launch().stream, side_stream());
  idle.launch({.grid = {2147483647, 65535, 65535}, .block = 1024});
  CHECK(last_launch().grid == Extents{2147483647, 65535, 65535});
  CHECK(last_launch().stream == nullptr);
}

TEST_CASE_FIXTURE(WithKernels, "cover launches just enough whole blocks") {
  const Kernel idle = module.kernel("idle");
  for (const std::int64_t items : {1LL, 31LL, 1000LL, 1LL << 20, (1LL << 20) + 1, 1LL << 33}) {
    CAPTURE(items);
    check_covers(idle, items);
  }
  const unsigned threads = check_covers(idle, 1 << 24);
  CHECK_MESSAGE(2048 % threads == 0, "the block should fill a multiprocessor");
  CHECK_GE(threads, 64);

  check_covers(idle, {1920, 1080});
  CHECK_GT(last_launch().block[1], 1);
  check_covers(idle, {100, 100, 100});
  check_covers(idle, {1, 100000});
}

TEST_CASE_FIXTURE(WithKernels, "cover keeps a given block, shared memory and stream") {
  module.kernel("idle").launch(cover({100, 30}, {.block = {32, 8}, .shared_bytes = 64, .stream = side_stream()}));
  CHECK(last_launch().grid == Extents{4, 4, 1});
  CHECK(last_launch().block == Extents{32, 8, 1});
  CHECK_EQ(last_launch().shared_bytes, 64);
  CHECK_EQ(last_launch().stream, side_stream());
}

TEST_CASE_FIXTURE(WithKernels, "zero items launch nothing, and fewer are refused") {
  const Kernel idle = module.kernel("idle");
  for (const Dim3 items : {Dim3(0), Dim3(0, 5), Dim3(5, 0), Dim3(0, 0, 0)}) idle.launch(cover(items));
  CHECK(stand_in::record().launches.empty());
  CHECK_EQ(idle.plan(cover(0)).grid.x, 0);
  CHECK_FALSE(idle.costs().has(Phase::first_launch));
  check_refused(idle, cover(-3), {"-3"});
  check_refused(idle, cover({4, -1}), {"-1"});
  check_refused(idle, cover(std::numeric_limits<std::int64_t>::max()), {"2,147,483,647"});
}

TEST_CASE_FIXTURE(WithKernels, "launch bounds cap the block") {
  const Kernel bounded = module.kernel("bounded");
  CHECK_LE(check_covers(bounded, 1 << 20), 96);
  CHECK_LE(check_covers(bounded, {500, 500}), 96);
  check_refused(bounded, {.grid = 1, .block = 97}, {"97", "96", "launch bounds"});
  check_refused(bounded, cover(1000, {.block = {16, 16}}), {"256", "96"});
}

TEST_CASE_FIXTURE(WithStandIn, "a required block is taken when none is given, and no other is") {
  const Kernel kernel = ptx_kernel(".reqntid 16, 4, 1");
  kernel.launch({.grid = 3});
  CHECK(last_launch().block == Extents{16, 4, 1});
  check_covers(kernel, {100, 100});
  CHECK(last_launch().block == Extents{16, 4, 1});
  check_refused(kernel, {.grid = 1, .block = 64}, {"16", "64"});
}

TEST_CASE_FIXTURE(WithKernels, "a shape beyond the device's limits is refused with the limit") {
  const Kernel idle = module.kernel("idle");
  check_refused(idle, {}, {"cover(n)"});
  check_refused(idle, {.block = 32}, {"no grid"});
  check_refused(idle, {.grid = 1}, {"block"});
  check_refused(idle, {.grid = 0, .block = 32}, {"grid", "0"});
  check_refused(idle, {.grid = {4, 0}, .block = 32}, {"grid", "0"});
  check_refused(idle, {.grid = -1, .block = 32}, {"grid", "-1"});
  check_refused(idle, {.grid = (1LL << 32) + 1, .block = 32}, {"grid", "2,147,483,647"});
  check_refused(idle, {.grid = {1, 65536}, .block = 32}, {"grid", "65,535"});
  check_refused(idle, {.grid = 1, .block = 0}, {"block", "0"});
  check_refused(idle, {.grid = 1, .block = {-4, -4}}, {"block", "-4"});
  check_refused(idle, {.grid = 1, .block = {64, 32}}, {"64x32 = 2048", "1,024"});
  check_refused(idle, {.grid = 1, .block = {1, 1, 65}}, {"65", "64"});
  check_refused(idle, {.grid = 1, .block = {1LL << 32, 1LL << 32}}, {"1,024"});
  check_refused(idle, cover(8, {.block = 0}), {"block"});
  check_refused(idle, cover(8, {.grid = 2}), {"grid"});
}

TEST_CASE_FIXTURE(WithStandIn, "a block that needs too many registers is refused with the arithmetic") {
  stand_in::set_ptx_registers(168);
  const Kernel gemm = ptx_kernel("");
  check_refused(gemm, {.grid = 1, .block = 512}, {"168 registers x 512", "65,536", "384"});
  // 168 x 385 is less than 65,536, but registers go to whole warps.
  check_refused(gemm, {.grid = 1, .block = 385}, {"168", "384"});
  gemm.launch({.grid = 1, .block = 384});
  CHECK_LE(check_covers(gemm, 1 << 20), 384);
}

TEST_CASE_FIXTURE(WithKernels, "shared memory is opted into when static and dynamic together pass 48 KiB") {
  const Kernel kernel = module.kernel("one_kib_shared");
  REQUIRE_EQ(kernel.info().shared_bytes, kib);
  for (const std::size_t bytes : {47 * kib, 48 * kib, 64 * kib, 226 * kib}) {
    kernel.launch({.grid = 1, .block = 1, .shared_bytes = bytes}, nullptr);
    CHECK_EQ(last_launch().shared_bytes, bytes);
  }
  check_refused(kernel, {.grid = 1, .block = 1, .shared_bytes = 226 * kib + 1}, {"231,425", "1,024", "232,448"});
  check_refused(kernel, {.grid = 1, .block = 1, .shared_bytes = ~std::size_t{0}}, {"232,448"});
}

TEST_CASE_FIXTURE(WithKernels, "cover works with large shared memory") {
  module.kernel("idle").launch(cover(100000, {.shared_bytes = 200 * kib}));
  CHECK_GE(last_launch().grid[0] * last_launch().block[0], 100000);
  CHECK_EQ(last_launch().shared_bytes, 200 * kib);
}

TEST_CASE_FIXTURE(WithKernels, "the shared memory limit is never lowered, even through another handle") {
  const Kernel first = module.kernel("idle");
  const Kernel second = module.kernel("idle");
  first.launch({.grid = 1, .block = 1, .shared_bytes = 200 * kib});
  second.launch({.grid = 1, .block = 1, .shared_bytes = 64 * kib});
  first.launch({.grid = 1, .block = 1, .shared_bytes = 50 * kib});
  CHECK_GE(shared_limit(gpu, first), 200 * kib);
}

}  // namespace
}  // namespace cukload::test
