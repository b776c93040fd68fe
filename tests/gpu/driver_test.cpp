// What only the real driver can show: ordering, contexts, resources and faults.

#include "gpu/driver_call.hpp"
#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"

#include <cuda.h>

#include <array>

namespace cukload::test {
namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  call<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent", &context);
  return context;
}

/// A launch of one thread on a stream that the default stream doesn't wait for.
LaunchConfig aside() {
  static CUstream stream = [] {
    CUstream made = nullptr;
    make_current(gpu().native());
    call<decltype(cuStreamCreate)>("cuStreamCreate", &made, CU_STREAM_NON_BLOCKING);
    make_current(nullptr);
    return made;
  }();
  return {.grid = 1, .block = 1, .stream = stream};
}

const Image& kernels() {
  static const Image image = compile(Source::file(project_file("tests/gpu/kernels.cu")), {.gpu = gpu().info().arch});
  return image;
}

int attribute(const Kernel& kernel, CUfunction_attribute which) {
  int value = 0;
  make_current(gpu().native());
  call<decltype(cuFuncGetAttribute)>("cuFuncGetAttribute", &value, which, kernel.native());
  make_current(nullptr);
  return value;
}

TEST_CASE("copies are ordered with work on a non-blocking stream") {
  const Kernel slow_copy = gpu().load(kernels()).kernel("slow_copy");
  const auto in = gpu().upload(std::array{7});
  const auto out = gpu().upload(std::array{0});
  slow_copy.launch(aside(), in, out, 50);
  CHECK_EQ(out.download().at(0), 7);

  in.upload(std::array{8});
  slow_copy.launch(aside(), in, out, 50);
  in.upload(std::array{9});
  CHECK_EQ(out.download().at(0), 8);
}

TEST_CASE("an upload has arrived before a launch on a non-blocking stream") {
  const Kernel slow_copy = gpu().load(kernels()).kernel("slow_copy");
  const auto out = gpu().upload(std::array{0});
  for (int round = 1; round <= 20; ++round) {
    const auto in = gpu().upload(std::vector<int>(200000, round));
    slow_copy.launch(aside(), in.data() + in.size() - 1, out, 0);
    CHECK_EQ(out.download().at(0), round);
  }
}

TEST_CASE("a buffer or a module may be dropped with work queued") {
  const auto in = gpu().upload(std::array{5});
  const auto out = gpu().upload(std::array{0});
  gpu().load(kernels()).kernel("slow_copy").launch(aside(), in, out, 50);
  CHECK_EQ(out.download().at(0), 5);

  const Kernel slow_copy = gpu().load(kernels()).kernel("slow_copy");
  slow_copy.launch(aside(), gpu().upload(std::array{6}), out, 50);
  const auto in_its_place = gpu().upload(std::array{-1});
  CHECK_EQ(out.download().at(0), 6);
}

TEST_CASE("a borrowed context is used, and the current one is left alone") {
  const Kernel in_primary = gpu().load(kernels()).kernel("increment");
  CHECK(current_context() == nullptr);
  CUcontext own = nullptr;
  call<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2", &own, 0U, 0);
  for (CUcontext current : {own, CUcontext{}, gpu().native()}) {
    make_current(current);
    {
      const Device borrowed = Device::borrow(own);
      const Module module = borrowed.load(kernels());
      const auto value = borrowed.upload(std::array{41});
      module.kernel("increment").launch(cover(1, {.block = 1}), value);
      CHECK_EQ(value.download().at(0), 42);
      CHECK_EQ(module.get<int>("runs"), 1);
      check_error(ErrorCode::bad_argument, {"value"}, [&] { in_primary.launch(cover(1), value); });
    }
    CHECK_EQ(current_context(), current);
  }
  make_current(nullptr);
  call<decltype(cuCtxDestroy)>("cuCtxDestroy_v2", own);
}

TEST_CASE("an image's resources are those that the driver reports") {
  for (const Module& module :
       {gpu().load(kernels()), gpu().load(case_file("big_shared.cu")), gpu().load(project_file("kernels/matmul.cu"))}) {
    for (const KernelInfo& info : module.image().kernels()) {
      INFO(info.name);
      const Kernel kernel = module.kernel(info.symbol);
      CHECK_EQ(info.registers.value_or(-1), attribute(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS));
      CHECK_EQ(info.shared_bytes, attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
      CHECK_EQ(info.local_bytes, attribute(kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
    }
  }
  CHECK_GE(kernels().kernel("uses_stack").local_bytes, 256);
}

TEST_CASE("the last byte of shared memory can be used, and one more is refused") {
  const Kernel far_end = gpu().load(case_file("big_shared.cu")).kernel("far_end");
  const std::size_t most = gpu().info().max_shared_bytes_per_block - far_end.info().shared_bytes;
  const auto out = gpu().upload(std::array{0});
  far_end.launch({.grid = 1, .block = 1, .shared_bytes = most}, out, most / 4);
  CHECK_EQ(out.download().at(0), 42);
  check_error(ErrorCode::bad_launch, {"far_end"},
              [&] { far_end.launch({.grid = 1, .block = 1, .shared_bytes = most + 1}, out, 1); });
}

TEST_CASE("globals keep their initialisers, and can be set and read") {
  const Module module = gpu().load(case_file("globals.cu"));
  CHECK_EQ(module.get<int>("step"), 3);
  module.set("step", 9);
  const auto out = gpu().allocate<int>(1);
  module.kernel("work").launch(aside(), out);
  CHECK_EQ(module.get<int>("last_status"), 77);
  CHECK_EQ(out.download().at(0), 9);
}

TEST_CASE("running out of memory leaves the device usable") {
  check_error(ErrorCode::out_of_memory, {}, [] { (void)gpu().allocate<char>(gpu().info().memory_bytes * 2); });
  CHECK_EQ(gpu().upload(std::array{3}).download().at(0), 3);
}

// A fault spoils its process, so the next test runs this one in a child.
TEST_CASE("in a child: a trap" * doctest::skip()) {
  const Module module = gpu().load(case_file("trap.cu"));
  const Kernel innocent = module.kernel("innocent");
  const auto out = gpu().allocate<int>(1);
  innocent.launch({.grid = 1, .block = 1}, out);
  CHECK_EQ(out.download().at(0), 11);
  module.kernel("gives_up").launch({.grid = 1, .block = 1}, 1);
  check_error(ErrorCode::kernel_fault, {"gives_up", "lost"}, [] { gpu().synchronize(); });
  check_error(ErrorCode::kernel_fault, {"gives_up"}, [&] { innocent.launch({.grid = 1, .block = 1}, out); });
  check_error(ErrorCode::kernel_fault, {"gives_up"}, [&] { (void)out.download(); });
}

TEST_CASE("a trap names its kernel, and later calls cite it") {
  run_program({.words = {built_file("tests/bin/test_gpu"), "--no-skip", "--test-case=in a child: a trap"}})
      .expect(0, {" 1 passed"});
}

}  // namespace
}  // namespace cukload::test
