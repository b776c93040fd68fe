#include "image/formats/driver_services.hpp"
#include "runtime/fixture.hpp"

namespace cukload::test {
namespace {

const Image& cold_kernels() {
  static const Image image = compile(project_file("tests/gpu/warm_up.cu"), {.targets = {"sm_90"}});
  return image;
}

std::string steps_of(const WarmUp& report) {
  std::string names;
  for (const WarmUpCost& cost : report.steps) names.append(names.empty() ? "" : " ").append(to_string(cost.step));
  return names;
}

/// A context pays these costs once, so each test has its own.
struct WithColdContext : WithStandIn {
  std::unique_ptr<CUctx_st, void (*)(CUctx_st*)> context{stand_in::create_context(0), stand_in::destroy_context};
  Device gpu = Device::borrow(context.get());
  Module module = gpu.load(cold_kernels());

  [[nodiscard]] std::size_t limit(CUlimit which) const {
    std::size_t bytes = 0;
    cuCtxPushCurrent(context.get());
    cuCtxGetLimit(&bytes, which);
    cuCtxPopCurrent(nullptr);
    return bytes;
  }
};

TEST_CASE("a cubin tells which kernels print or allocate, and PTX which modules do") {
  const detail::SystemCallTable cubin(cold_kernels());
  for (const KernelInfo& kernel : cold_kernels().kernels()) {
    INFO(kernel.name);
    CHECK_EQ(cubin.of(kernel.symbol).prints, (kernel.name == "prints" || kernel.name == "asserts"));
    CHECK_EQ(cubin.of(kernel.symbol).allocates, kernel.name == "allocates");
  }
  const auto in_ptx = [](const char* code) {
    return detail::SystemCallTable(compile(Source::text("k.cu", code), {.targets = {"compute_80"}})).of("k");
  };
  CHECK(in_ptx(R"(extern "C" __global__ void k() { printf("a"); })").prints);
  CHECK_FALSE(in_ptx(R"(extern "C" __global__ void k() { printf("a"); })").allocates);
  CHECK(in_ptx(R"(extern "C" __global__ void k(int** p) { *p = new int; })").allocates);
}

TEST_CASE("a call from a function that isn't inlined counts as the kernel's") {
  const Image image = compile(Source::text("k.cu", R"(__noinline__ __device__ void say(int n) { printf("%d", n); }
                                                      extern "C" __global__ void k(int n) { say(n); })"),
                              {.targets = {"sm_90"}});
  CHECK(detail::SystemCallTable(image).of("k").prints);
}

TEST_CASE_FIXTURE(WithColdContext, "a kernel warms only what it uses, once, and isn't run") {
  CHECK_EQ(steps_of(module.kernel("plain").warm_up({.printf_bytes = 1 << 30, .heap_bytes = 1 << 30})), "queue");
  CHECK_EQ(count_calls("cuCtxSetLimit"), 0);
  CHECK_EQ(steps_of(module.kernel("prints").warm_up()), "printf_buffer");
  CHECK_EQ(steps_of(module.kernel("asserts").warm_up()), "queue");
  CHECK_EQ(steps_of(module.kernel("allocates").warm_up()), "heap");
  CHECK_EQ(steps_of(module.kernel("deep").warm_up()), "stack queue");
  CHECK_EQ(to_string(module.kernel("deep").warm_up()), "  already warm\n");
  CHECK(stand_in::record().launches.empty());
  check_contains(to_string(module.kernel("deep").costs()), {"warm_up", "(stack)"});
  CHECK_FALSE(module.kernel("deep").costs().has(Phase::first_launch));
}

TEST_CASE_FIXTURE(WithColdContext, "after a module's warm-up, a launch makes no call but the launch") {
  CHECK_EQ(steps_of(module.warm_up({.shared_bytes = 100'000})), "code printf_buffer heap stack queue");
  CHECK(module.costs().has(Phase::warm_up));
  CHECK(module.warm_up({.shared_bytes = 100'000}).steps.empty());
  stand_in::clear();
  for (const char* name : {"plain", "prints", "allocates", "deep"}) {
    module.kernel(name).launch(cover(1000, {.shared_bytes = 100'000}), nullptr, 1);
  }
  CHECK(stand_in::record().reserved_by_launches.empty());
  for (const std::string& call : stand_in::record().calls) {
    INFO(call);
    CHECK((call == "cuLaunchKernel" || call.ends_with("Current")));
  }
}

TEST_CASE_FIXTURE(WithColdContext, "limits are raised and never lowered") {
  const std::size_t heap = limit(CU_LIMIT_MALLOC_HEAP_SIZE);
  const Source both = Source::text("both.cu", R"(__global__ void both(void** p) { *p = malloc(4); printf("a"); })");
  const Kernel kernel = gpu.load(both).kernel("both");
  const WarmUp report = kernel.warm_up({.printf_bytes = 64 << 20, .heap_bytes = 1, .stack_bytes = 65536});
  CHECK_EQ(steps_of(report), "printf_buffer heap stack");
  check_contains(to_string(report), {"64 MiB", "64 KiB a thread"});
  CHECK_EQ(steps_of(module.kernel("deep").warm_up({.stack_bytes = 16})), "queue");
  CHECK_EQ(limit(CU_LIMIT_PRINTF_FIFO_SIZE), 64 << 20);
  CHECK_EQ(limit(CU_LIMIT_MALLOC_HEAP_SIZE), heap);
  CHECK_EQ(limit(CU_LIMIT_STACK_SIZE), 65536);
  check_error(ErrorCode::driver, {"enlarge the device heap", "first warm-up"},
              [&] { kernel.warm_up({.heap_bytes = 2 * heap}); });
}

TEST_CASE_FIXTURE(WithColdContext, "a warm-up that fails says why, leaks nothing and can be tried again") {
  const Kernel deep = module.kernel("deep");
  stand_in::fail_next("cuCtxSetLimit", CUDA_ERROR_OUT_OF_MEMORY);
  check_error(ErrorCode::out_of_memory, {"deep", "32 KiB", "every thread", "is free"}, [&] { deep.warm_up(); });
  stand_in::fail_next("cuGraphUpload", CUDA_ERROR_UNKNOWN);
  check_error(ErrorCode::driver, {"warm up deep"}, [&] { deep.warm_up(); });
  CHECK_EQ(stand_in::live().graphs + stand_in::live().streams, 0);
  CHECK_EQ(steps_of(deep.warm_up()), "queue");
}

TEST_CASE_FIXTURE(WithStandIn, "the costs show the loading mode") {
  const Device gpu;
  stand_in::set_lazy_loading(true);
  check_contains(to_string(gpu.load(kernels()).costs()), {"(lazy)"});
  stand_in::set_lazy_loading(false);
  check_contains(to_string(gpu.load(kernels()).costs()), {"(eager)"});
}

}  // namespace
}  // namespace cukload::test
