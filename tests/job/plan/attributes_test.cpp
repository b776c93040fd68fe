#include "harness/check.hpp"
#include "job/plan/kernels.hpp"

namespace cukload::test {
namespace {

using Extents = std::vector<std::int64_t>;

constexpr std::string_view mapped = "struct128 map, f32* x";

TEST_CASE("a tensor map has its buffer's shape and type") {
  const PlannedLaunch plan = plan_for(kernel_taking(mapped), "tma:@x:16x32:128B zeros:100x64");
  const TensorLayout layout = plan.params[0].tensor.value_or(TensorLayout{});
  CHECK(layout.shape == Extents{100, 64});
  CHECK(layout.box == Extents{16, 32});
  CHECK(layout.type == Scalar::f32);
  CHECK(layout.swizzle == Swizzle::bytes_128);
  CHECK(plan.buffers.find("map") == plan.buffers.find("x"));
}

TEST_CASE("sizes follow a mapped buffer, which keeps its shape when they are typed") {
  const KernelInfo kernel = kernel_taking("struct128 map, i32 rows, i32 columns");
  const std::string_view by_file = "--buffer x=f32:zeros:100x64 map=tma:@x:8x8";
  const PlannedLaunch plain = plan_for(kernel, "", by_file);
  CHECK(plain.params[1].text == "100");
  CHECK(plain.params[2].text == "64");
  const PlannedLaunch fewer = plan_for(kernel, "rows=50", by_file);
  CHECK(fewer.params[2].text == "64");
  CHECK(fewer.buffers[0].data.shape() == job::Shape{100, 64});
}

TEST_CASE("a wrong tensor map is refused with its parameter and the rule") {
  for (const char* typed : {"tma:", "tma:@x", "tma:x:8", "tma:@:8", "tma:@x+4:8", "tma:@x:8:32B:1"}) {
    check_refused(mapped, typed, {"map", "tma:@NAME:BOX[:SWIZZLE]"});
  }
  check_refused(mapped, "tma:@x:8:16B", {"32B, 64B, 128B or none"});
  check_refused(mapped, "f16:tma:@x:8", {"leave the type out"});
  check_refused(mapped, "tma:@y:8 zeros:64", {"no buffer has that name"});
  check_refused(mapped, "tma:@x:8x8 zeros:64", {"map", "has 1, but 2 were given"});
  check_refused(mapped, "tma:@x:8x8 zeros:10x10", {"map", "multiple of 16 bytes", "pad it to 12"});
  check_refused("struct128 map, f32* x, f32* y", "tma:@y:8 zeros:64 @x+1", {"starts 4 bytes past"});
}

TEST_CASE("typed attributes override the file's, one by one") {
  const LaunchConfig config = plan_of(kernel_taking("f32* x, i32 n"), {.cluster = "2,2", .priority = "-3"},
                                      {.cluster = "8", .dependent = true, .priority = "-1", .carveout = "25"})
                                  .config;
  CHECK(config.cluster == Dim3(2, 2));
  CHECK(config.dependent);
  CHECK(config.priority == -3);
  CHECK(config.carveout == 25);
}

TEST_CASE("a cooperative launch leaves its grid to the GPU, unless one is given") {
  const KernelInfo kernel = kernel_taking("f32* x, i32 n");
  const LaunchConfig open = plan_of(kernel, {.cooperative = true}).config;
  CHECK_FALSE(open.grid.given());
  CHECK_FALSE(open.items.given());
  CHECK(open.block == Dim3(256));
  CHECK(plan_of(kernel, {.grid = "7"}, {.cooperative = true}).config.grid == Dim3(7));
}

}  // namespace
}  // namespace cukload::test
