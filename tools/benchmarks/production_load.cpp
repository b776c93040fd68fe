// A request uploads 1 KiB, doubles it with a kernel and downloads it. In a wave, 16 threads queue 10,000 of them,
// and none collects a result until all are in flight. A request's latency runs from its start to its checked result.
// In the steady load, each thread starts a request every 500 us, and collects its result before the next.

#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "runtime/driver.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <latch>
#include <numeric>

namespace cukload::benchmarks {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t server_threads = 16;
constexpr std::size_t in_flight = 10'000;
constexpr std::size_t each_thread = in_flight / server_threads;
constexpr int elements = 256;
constexpr std::size_t request_bytes = elements * sizeof(float);
constexpr std::size_t single_waves = 5;
constexpr std::size_t sustained_waves = 10;
constexpr std::chrono::microseconds steady_interval{500};
constexpr std::size_t steady_waves = 5;
constexpr double latency_target = 1.05;

void check(CUresult result) { detail::driver().check(result, "run the baseline"); }

/// One thread's share of the work, written by hand. What it takes lasts until the context ends.
class BareWorker {
public:
  BareWorker(const Device& gpu, const Kernel& vadd) : context_(gpu.native()), function_(vadd.native()) {
    begin();
    check(cuda_->cuStreamCreateWithPriority(&stream_, CU_STREAM_NON_BLOCKING, 0));
    check(cuda_->cuMemAlloc_v2(&in_, request_bytes));
    check(cuda_->cuMemAlloc_v2(&out_, request_bytes));
    check(cuda_->cuMemHostAlloc(&pinned_, each_thread * request_bytes, 0));
    end();
  }

  void begin() const { check(cuda_->cuCtxPushCurrent_v2(context_)); }
  void end() { check(cuda_->cuCtxPopCurrent_v2(&context_)); }

  [[nodiscard]] std::span<float> take(std::size_t request) const { return data(request); }
  [[nodiscard]] std::span<float> data(std::size_t request) const {
    return {static_cast<float*>(pinned_) + request * elements, elements};
  }
  void drop(std::size_t /*request*/) const {}

  void submit(std::size_t request) {
    int count = elements;
    std::array<void*, 4> parameters{&in_, &in_, &out_, &count};
    check(cuda_->cuMemcpyHtoDAsync_v2(in_, data(request).data(), request_bytes, stream_));
    check(cuda_->cuLaunchKernel(function_, 1, 1, 1, elements, 1, 1, 0, stream_, parameters.data(), nullptr));
    check(cuda_->cuMemcpyDtoHAsync_v2(data(request).data(), out_, request_bytes, stream_));
  }

  void wait() const { check(cuda_->cuStreamSynchronize(stream_)); }

private:
  const detail::Driver* cuda_ = &detail::driver();
  CUcontext context_;
  CUfunction function_;
  CUstream stream_ = nullptr;
  CUdeviceptr in_ = 0;
  CUdeviceptr out_ = 0;
  void* pinned_ = nullptr;
};

enum class Context { current, none };

/// The same with cukload.
class CukloadWorker {
public:
  CukloadWorker(const Device& gpu, Kernel vadd, PinnedPool pool, Context context)
      : gpu_(gpu),
        context_(context),
        vadd_(std::move(vadd)),
        pool_(std::move(pool)),
        stream_(gpu),
        in_(gpu.allocate<float>(elements)),
        out_(gpu.allocate<float>(elements)) {}

  void begin() {
    if (context_ == Context::current) current_ = std::make_unique<CurrentContext>(gpu_);
  }
  void end() { current_.reset(); }

  [[nodiscard]] std::span<float> take(std::size_t request) {
    return blocks_[request] = pool_.allocate<float>(elements);
  }
  [[nodiscard]] std::span<float> data(std::size_t request) const { return blocks_[request]; }
  void drop(std::size_t request) { blocks_[request] = {}; }

  void submit(std::size_t request) const {
    stream_.upload(in_, blocks_[request]);
    vadd_.launch({.grid = 1, .block = elements, .stream = stream_}, in_, in_, out_, elements);
    stream_.download(blocks_[request], out_);
  }

  void wait() const { stream_.synchronize(); }

private:
  Device gpu_;
  Context context_;
  std::unique_ptr<CurrentContext> current_;
  Kernel vadd_;
  PinnedPool pool_;
  Stream stream_;
  Buffer<float> in_;
  Buffer<float> out_;
  std::vector<Pinned<float>> blocks_{each_thread};
};

enum class Arrival { burst, steady };

/// One side's workers, and the latency of each request that they have served, wave after wave.
template <class Worker>
class Side {
public:
  template <class... Args>
  explicit Side(const Args&... args) {
    workers_.reserve(server_threads);
    for (std::size_t i = 0; i < server_threads; ++i) workers_.emplace_back(args...);
  }

  void run_wave(Arrival arrival) {
    std::latch ready(server_threads);
    std::latch queued(server_threads);
    std::vector<std::future<void>> running;
    running.reserve(server_threads);
    for (std::size_t i = 0; i < server_threads; ++i) {
      running.push_back(std::async(std::launch::async, [&, i] {
        const std::size_t first = served_ + i * each_thread;
        ready.arrive_and_wait();
        if (arrival == Arrival::burst) {
          serve_burst(workers_[i], first, queued);
        } else {
          serve_steadily(workers_[i], first, steady_interval * i / server_threads);
        }
      }));
    }
    for (auto& thread : running) thread.get();
    served_ += in_flight;
  }

  [[nodiscard]] std::vector<double> latencies(std::size_t first_wave, std::size_t waves) const {
    const auto part = std::span(seconds_).subspan(first_wave * in_flight, waves * in_flight);
    return {part.begin(), part.end()};
  }
  [[nodiscard]] std::size_t wrong() const { return wrong_; }

private:
  /// Each request's numbers start at its own, so a stale or a misplaced result is a wrong one.
  static void start(Worker& worker, std::size_t first, std::size_t request) {
    const std::span<float> values = worker.take(request);
    std::iota(values.begin(), values.end(), static_cast<float>(first + request));
    worker.submit(request);
  }

  void collect(Worker& worker, std::size_t first, std::size_t request, Clock::time_point started) {
    auto input = static_cast<float>(first + request);
    if (!std::ranges::all_of(worker.data(request), [&](float result) { return result == 2 * input++; })) ++wrong_;
    worker.drop(request);
    seconds_[first + request] = std::chrono::duration<double>(Clock::now() - started).count();
  }

  /// A request's latency counts from when it was due, so a side that falls behind pays for that.
  void serve_steadily(Worker& worker, std::size_t first, Clock::duration offset) {
    worker.begin();
    Clock::time_point due = Clock::now() + offset;
    for (std::size_t i = 0; i < each_thread; ++i, due += steady_interval) {
      while (Clock::now() < due) {
      }
      start(worker, first, i);
      worker.wait();
      collect(worker, first, i, due);
    }
    worker.end();
  }

  void serve_burst(Worker& worker, std::size_t first, std::latch& queued) {
    std::array<Clock::time_point, each_thread> starts{};
    try {
      worker.begin();
      for (std::size_t i = 0; i < each_thread; ++i) {
        starts[i] = Clock::now();
        start(worker, first, i);
      }
    } catch (...) {
      queued.count_down();
      throw;
    }
    queued.arrive_and_wait();
    worker.wait();
    for (std::size_t i = 0; i < each_thread; ++i) collect(worker, first, i, starts[i]);
    worker.end();
  }

  std::vector<Worker> workers_;
  std::vector<double> seconds_ = std::vector<double>((1 + single_waves + sustained_waves + steady_waves) * in_flight);
  std::size_t served_ = 0;
  std::atomic<std::size_t> wrong_ = 0;
};

/// Of the single waves, the one with the middle p99.
template <class Worker>
std::vector<double> typical_wave(const Side<Worker>& side) {
  std::vector<std::vector<double>> waves;
  for (std::size_t wave = 1; wave <= single_waves; ++wave) waves.push_back(side.latencies(wave, 1));
  std::ranges::sort(waves, {}, [](const std::vector<double>& wave) { return summarize({}, wave).p99; });
  return waves[single_waves / 2];
}

void print_sides(std::string_view heading, std::vector<double> bare, std::vector<double> with_cukload,
                 std::vector<double> without_context, Unit unit = milliseconds) {
  fmt::print("  {}\n", heading);
  const Result baseline = summarize("bare driver, pinned beforehand", std::move(bare));
  const Result current = summarize("cukload, blocks from a pool", std::move(with_cukload), baseline, latency_target);
  Result at_p99 = current;
  at_p99.label = "the same, judged at p99";
  at_p99.target = at_most(latency_target, Percentile::p99);
  print_percentiles(
      std::array{baseline, current, at_p99,
                 summarize("the same, no context current", std::move(without_context), baseline, at_p99.target)},
      unit);
}

struct MemoryUsage {
  std::size_t heap = 0;
  std::size_t pinned = 0;
  std::size_t device = 0;
};

MemoryUsage memory_usage_of(const Device& gpu, const PinnedPool& pool) {
  const detail::Driver& cuda = detail::driver();
  std::size_t free = 0;
  std::size_t total = 0;
  CUcontext context = gpu.native();
  check(cuda.cuCtxPushCurrent_v2(context));
  check(cuda.cuMemGetInfo_v2(&free, &total));
  check(cuda.cuCtxPopCurrent_v2(&context));
  const auto heap = ::mallinfo2();
  return {.heap = heap.uordblks + heap.hblkhd, .pinned = pool.usage().pinned_bytes, .device = total - free};
}

std::size_t growth(std::size_t before, std::size_t after) { return std::max(before, after) - before; }

}  // namespace

void production_load() {
  const Device gpu;
  const Kernel vadd = gpu.load(test::project_file("kernels/vadd.cu")).kernel("vadd");
  const PinnedPool pool(gpu);
  Side<BareWorker> bare(gpu, vadd);
  Side<CukloadWorker> with_cukload(gpu, vadd, pool, Context::current);
  Side<CukloadWorker> without_context(gpu, vadd, pool, Context::none);
  Arrival arrival = Arrival::burst;
  const std::array<std::function<void()>, 3> sides{[&] { bare.run_wave(arrival); },
                                                   [&] { with_cukload.run_wave(arrival); },
                                                   [&] { without_context.run_wave(arrival); }};
  const auto alternate = [&](std::size_t waves) {
    for (std::size_t wave = 0; wave < waves; ++wave) {
      for (std::size_t turn = 0; turn < sides.size(); ++turn) sides.at((wave + turn) % sides.size())();
    }
  };

  alternate(1 + single_waves);  // The first warms both up, and is not counted.
  const MemoryUsage before = memory_usage_of(gpu, pool);
  alternate(sustained_waves);
  const MemoryUsage after = memory_usage_of(gpu, pool);
  arrival = Arrival::steady;
  alternate(steady_waves);

  print_sides(fmt::format("10,000 requests, the middle of {} rounds:", single_waves), typical_wave(bare),
              typical_wave(with_cukload), typical_wave(without_context));
  print_sides("100,000 requests, 10,000 at a time:", bare.latencies(1 + single_waves, sustained_waves),
              with_cukload.latencies(1 + single_waves, sustained_waves),
              without_context.latencies(1 + single_waves, sustained_waves));
  constexpr std::size_t first_steady = 1 + single_waves + sustained_waves;
  print_sides("a steady 32,000 requests a second:", bare.latencies(first_steady, steady_waves),
              with_cukload.latencies(first_steady, steady_waves), without_context.latencies(first_steady, steady_waves),
              microseconds);
  print_must_be_zero("wrong results, on any side", bare.wrong() + with_cukload.wrong() + without_context.wrong());
  print_must_be_zero("heap growth, whole bytes a request",
                     growth(before.heap, after.heap) / (sustained_waves * in_flight));
  print_must_be_zero("pinned memory's growth, bytes", growth(before.pinned, after.pinned));
  print_must_be_zero("device memory's growth, bytes", growth(before.device, after.device));
}

}  // namespace cukload::benchmarks
