#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "runtime/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <string_view>
#include <vector>

namespace cukload::benchmarks {
namespace {

constexpr long long long_kernel_ns = 110'000'000;
constexpr std::size_t dropped_count = 8;
constexpr std::size_t buffer_bytes = std::size_t{32} << 20U;

struct Disturbance {
  double caller = 0;      ///< The seconds that the action took.
  double worst_wait = 0;  ///< The longest that the bystander waited for one short kernel.
  int freezes = 0;        ///< How many of its waits took over 10 ms.
};

/// A server with two streams: one runs long kernels without a pause, and the bystander runs short ones.
class BusyServer {
public:
  [[nodiscard]] const Device& gpu() const noexcept { return gpu_; }

  [[nodiscard]] Disturbance during(const std::function<void()>& action) const {
    gpu_.synchronize();
    std::atomic<bool> is_over = false;
    Disturbance result;
    const auto run = [&](const Stream& stream, long long nanoseconds) {
      spin_.launch({.grid = 1, .block = 1, .stream = stream}, nanoseconds, 0.0F);
      stream.synchronize();
    };
    run(short_stream_, 0);
    auto long_work = std::async(std::launch::async, [&] {
      while (!is_over) run(long_stream_, long_kernel_ns);
    });
    auto short_work = std::async(std::launch::async, [&] {
      while (!is_over) {
        const double seconds = seconds_for([&] { run(short_stream_, 0); });
        result.worst_wait = std::max(result.worst_wait, seconds);
        result.freezes += seconds > 0.01 ? 1 : 0;
      }
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    result.caller = seconds_for(action);
    // Long enough for whatever the action has left to be done in the background.
    std::this_thread::sleep_for(std::chrono::nanoseconds(3 * long_kernel_ns));
    is_over = true;
    long_work.get();
    short_work.get();
    return result;
  }

private:
  Device gpu_;
  Kernel spin_ = gpu_.load(test::project_file("kernels/spin.cu")).kernel("spin");
  Stream long_stream_{gpu_};
  Stream short_stream_{gpu_};
};

void print_disturbance(std::string_view label, const Disturbance& disturbance, std::string_view verdict = "") {
  print_time(label, disturbance.worst_wait, milliseconds,
             fmt::format("frozen {} times, the caller took {:.2f} ms{}", disturbance.freezes, disturbance.caller * 1e3,
                         verdict));
}

void measure_drops(const BusyServer& server, const Image& image) {
  const Device& gpu = server.gpu();
  const CurrentContext current(gpu);
  const detail::Driver& cuda = detail::driver();
  print_disturbance("nothing is dropped", server.during([] {}));

  CUdeviceptr bare = 0;
  cuda.check(cuda.cuMemAlloc_v2(&bare, buffer_bytes), "allocate");
  print_disturbance("bare cuMemFree of one buffer",
                    server.during([&] { cuda.check(cuda.cuMemFree_v2(bare), "free"); }));

  std::vector<Buffer<char>> buffers;
  std::vector<Kernel> kernels;
  while (buffers.size() < dropped_count) {
    buffers.push_back(gpu.allocate<char>(buffer_bytes));
    kernels.push_back(gpu.load(image).kernel("vadd"));
  }
  const Disturbance drops = server.during([&] {
    buffers.clear();
    kernels.clear();
  });
  print_disturbance("dropping 8 buffers and 8 modules", drops,
                    drops.worst_wait < 1e-3 ? "; under 1 ms: met" : "; under 1 ms: MISSED");
}

void measure_loads(const BusyServer& server, const Image& image) {
  const Device& gpu = server.gpu();
  std::vector<Kernel> kernels;
  print_disturbance("loading 8 kernels one by one", server.during([&] {
    while (kernels.size() < dropped_count) kernels.push_back(gpu.load(image).kernel("vadd"));
  }));
  print_disturbance("loading 8 kernels with load_all", server.during([&] {
    for (const Module& module : gpu.load_all(std::vector(dropped_count, CompileJob{image})))
      kernels.push_back(module.kernel("vadd"));
  }));
  print_time("the freeze in that batch's costs", kernels.back().costs().ms(Phase::freeze) / 1e3, milliseconds, "");
}

}  // namespace

void bystander() {
  const BusyServer server;
  const Image image = compile(test::project_file("kernels/vadd.cu"), {.gpu = server.gpu().info().arch});
  measure_drops(server, image);
  measure_loads(server, image);
}

}  // namespace cukload::benchmarks
