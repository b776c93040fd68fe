// What cukload takes from NVIDIA's manuals and from Triton's launcher, checked on a real GPU.

#include "gpu/driver_call.hpp"
#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"

#include <algorithm>

namespace cukload::test {
namespace {

std::string written_by(const std::string& file, const Words& words) {
  return run_cukload(joined({"run", "manuals/" + file, "--json"}, words)).json()["buffers"].at(0)["first"].dump();
}

TEST_CASE("PTX gets libdevice's functions, and a float for bare bits that it uses as one") {
  CHECK_EQ(written_by("calls_libdevice.ptx", {"f32:zeros:1"}), "[3]");
  CHECK_EQ(written_by("untyped_factor.ptx", {"f32:zeros:1", "2"}), "[3]");
}

TEST_CASE("as many blocks run as the plan says") {
  if (skip_if(!gpu().info().has_clusters, "this needs a GPU of sm_90 or later")) return;
  CHECK_EQ(written_by("block_size.cu", {"zeros:1", "--grid", "3", "--warm-up"}), "[6]");
  CHECK_EQ(written_by("blocks_are_clusters.ptx", {"i32:zeros:1", "--grid", "4"}), "[8]");
  CHECK_EQ(written_by("explicit_cluster.cu", {"zeros:1", "--grid", "4", "--cluster", "2", "--warm-up"}), "[1]");
  const Kernel kernel = gpu().load(case_file("manuals/blocks_are_clusters.ptx")).kernel("k");
  const auto blocks = gpu().allocate<int>(1);
  kernel.launch(cover(5 * 64), blocks);
  CHECK_EQ(blocks.download().at(0), 6);
  kernel.launch({.cooperative = true}, blocks);
  CHECK_EQ(blocks.download().at(0), kernel.max_cooperative_blocks({}));

  CHECK_EQ(written_by("triton/paired.ptx", {"i32:zeros:1", "--grid", "4"}), "[2]");
  CHECK_EQ(written_by("triton/programs.ptx", {"i32:zeros:1", "--grid", "4"}), "[4]");
  CHECK_EQ(written_by("triton/wide.ptx", {"i32:zeros:1", "--grid", "1"}), "[512]");
  run_cukload({"run", "manuals/triton/scratch.ptx", "i32:zeros:1", "--grid", "4"}).expect(0);
}

TEST_CASE("a pageable source may be changed as soon as an upload returns") {
  const Stream stream(gpu());
  for (const std::size_t count : {std::size_t{1024}, std::size_t{1} << 20U}) {
    std::vector<int> source(count, 7);
    const auto buffer = gpu().allocate<int>(count);
    stream.upload(buffer, source);
    std::ranges::fill(source, 8);
    stream.synchronize();
    CHECK(buffer.download() == std::vector(count, 7));
  }
}

TEST_CASE("a green context has only its own SMs") {
  CUdevResource whole{};
  CUdevResource part{};
  unsigned groups = 1;
  call<decltype(cuCtxGetDevResource)>("cuCtxGetDevResource", gpu().native(), &whole, CU_DEV_RESOURCE_TYPE_SM);
  call<decltype(cuDevSmResourceSplitByCount)>("cuDevSmResourceSplitByCount", &part, &groups, &whole, nullptr, 0U, 16U);
  CUdevResourceDesc description = nullptr;
  call<decltype(cuDevResourceGenerateDesc)>("cuDevResourceGenerateDesc", &description, &part, 1U);
  CUgreenCtx green = nullptr;
  call<decltype(cuGreenCtxCreate)>("cuGreenCtxCreate", &green, description, 0, unsigned{CU_GREEN_CTX_DEFAULT_STREAM});
  CUcontext context = nullptr;
  call<decltype(cuCtxFromGreenCtx)>("cuCtxFromGreenCtx", &context, green);
  {
    const Device borrowed = Device::borrow(context);
    CHECK_EQ(borrowed.info().multiprocessors, part.sm.smCount);
    CHECK_LT(borrowed.info().multiprocessors, gpu().info().multiprocessors);
    const Kernel kernel =
        borrowed.load(Source::text("k.cu", "__global__ void k(int* out) { *out = gridDim.x; }")).kernel("k");
    const auto blocks = borrowed.allocate<int>(1);
    kernel.launch({.block = 1024, .cooperative = true}, blocks);
    CHECK_LE(blocks.download().at(0), 2 * part.sm.smCount);
  }
  call<decltype(cuGreenCtxDestroy)>("cuGreenCtxDestroy", green);
}

}  // namespace
}  // namespace cukload::test
