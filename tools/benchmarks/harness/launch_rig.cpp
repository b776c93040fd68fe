#include "benchmarks/harness/launch_rig.hpp"

#include "benchmarks/harness/allocations.hpp"
#include "harness/paths.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace cukload::benchmarks {
namespace {

constexpr int threads = 256;

/// A function of a shared library, which stays open for good.
template <class Function>
Function* function_in(const char* library, const char* name) {
  void* handle = ::dlopen(library, RTLD_NOW);
  void* address = handle == nullptr ? nullptr : ::dlsym(handle, name);
  if (address == nullptr) throw std::runtime_error(::dlerror());  // NOLINT(concurrency-mt-unsafe): one thread.
  return reinterpret_cast<Function*>(address);
}

/// The baselines go to the driver themselves, so that they owe nothing to the code that is measured.
template <class Function>
Function* driver_function(const char* name) {
  return function_in<Function>("libcuda.so.1", name);
}

void check(int status) {
  if (status != 0) throw std::runtime_error(fmt::format("a baseline's call to CUDA failed with error {}", status));
}

/// vadd's parameters, laid out as the kernel takes them.
struct Parameters {
  CUdeviceptr a;
  CUdeviceptr b;
  CUdeviceptr c;
  int n;

  [[nodiscard]] std::array<void*, 4> pointers() { return {&a, &b, &c, &n}; }
};

}  // namespace

LaunchRig::LaunchRig(int launches_in_a_batch)
    : launches_(launches_in_a_batch),
      kernel_(device_.load(test::project_file("kernels/vadd.cu")).kernel("vadd")),
      a_(device_.upload(std::vector<float>(threads, 1))),
      b_(device_.upload(std::vector<float>(threads, 2))),
      c_(device_.allocate<float>(threads)) {
  // A count of zero means something only if the counter can see into the library.
  const std::size_t before = allocations_so_far();
  static_cast<void>(kernel_.costs());
  if (allocations_so_far() == before) throw std::runtime_error("the library's heap allocations aren't being counted");
}

Contender LaunchRig::timed(std::string label, Context context, std::function<void()> batch) const {
  auto* const push = driver_function<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  auto* const pop = driver_function<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
  return {.label = std::move(label), .sample = [this, push, pop, context, batch = std::move(batch)] {
            CUcontext popped = nullptr;
            if (context == Context::current) check(push(device_.native()));
            const double seconds = seconds_for(batch);
            if (context == Context::current) check(pop(&popped));
            device_.synchronize();
            return seconds / launches_;
          }};
}

Contender LaunchRig::bare() const {
  auto* const launch = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  return timed("bare cuLaunchKernel", Context::current, [this, launch, function = kernel_.native()] {
    Parameters parameters{a_.native(), b_.native(), c_.native(), threads};
    auto pointers = parameters.pointers();
    for (int i = 0; i < launches_; ++i) {
      check(launch(function, 1, 1, 1, threads, 1, 1, 0, nullptr, pointers.data(), nullptr));
    }
  });
}

Contender LaunchRig::bare_without_context() const {
  auto* const launch = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  auto* const push = driver_function<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  auto* const pop = driver_function<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
  return timed("bare cuLaunchKernel between a push and a pop", Context::none,
               [this, launch, push, pop, context = device_.native(), function = kernel_.native()] {
                 Parameters parameters{a_.native(), b_.native(), c_.native(), threads};
                 auto pointers = parameters.pointers();
                 CUcontext popped = nullptr;
                 for (int i = 0; i < launches_; ++i) {
                   check(push(context));
                   check(launch(function, 1, 1, 1, threads, 1, 1, 0, nullptr, pointers.data(), nullptr));
                   check(pop(&popped));
                 }
               });
}

Contender LaunchRig::bare_packed() const {
  auto* const launch = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  return timed("bare cuLaunchKernel, arguments packed in `extra`", Context::current,
               [this, launch, function = kernel_.native()] {
                 Parameters parameters{a_.native(), b_.native(), c_.native(), threads};
                 std::size_t size = offsetof(Parameters, n) + sizeof(parameters.n);
                 std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, &parameters, CU_LAUNCH_PARAM_BUFFER_SIZE,
                                            &size, CU_LAUNCH_PARAM_END};
                 for (int i = 0; i < launches_; ++i) {
                   check(launch(function, 1, 1, 1, threads, 1, 1, 0, nullptr, nullptr, extra.data()));
                 }
               });
}

Contender LaunchRig::bare_extended() const {
  auto* const launch = driver_function<decltype(cuLaunchKernelEx)>("cuLaunchKernelEx");
  return timed("bare cuLaunchKernelEx", Context::current, [this, launch, function = kernel_.native()] {
    Parameters parameters{a_.native(), b_.native(), c_.native(), threads};
    auto pointers = parameters.pointers();
    CUlaunchConfig config{};
    config.gridDimX = config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1;
    config.blockDimX = threads;
    for (int i = 0; i < launches_; ++i) check(launch(&config, function, pointers.data(), nullptr));
  });
}

Contender LaunchRig::chevrons(const std::filesystem::path& library) const {
  auto* const launch = function_in<int(const float*, const float*, float*, int, int)>(library.c_str(), "launch_batch");
  return timed("vadd<<<1, 256>>>", Context::current,
               [this, launch] { check(launch(a_.data(), b_.data(), c_.data(), threads, launches_)); });
}

Contender LaunchRig::checked_with(std::string label, Context context, const LaunchConfig& config) {
  return timed(std::move(label), context, [this, config, warm = false]() mutable {
    const std::size_t before = allocations_so_far();
    for (int i = 0; i < launches_; ++i) kernel_.launch(config, a_, b_, c_, threads);
    if (std::exchange(warm, true)) checked_allocations_ += allocations_so_far() - before;
  });
}

Contender LaunchRig::checked() {
  return checked_with("cukload, its context current", Context::current, {.grid = 1, .block = threads});
}

Contender LaunchRig::checked_without_context() {
  return checked_with("cukload, no context current", Context::none, {.grid = 1, .block = threads});
}

Contender LaunchRig::checked_cover() {
  return checked_with("cukload with cover(n), its context current", Context::current, cover(threads));
}

void LaunchRig::verify(const Contender& contender) const {
  c_.upload(std::vector<float>(threads, 0));
  contender.sample();
  if (c_.download() != std::vector<float>(threads, 3)) {
    throw std::runtime_error(fmt::format("'{}' didn't compute 1 + 2 = 3 in every element", contender.label));
  }
}

}  // namespace cukload::benchmarks
