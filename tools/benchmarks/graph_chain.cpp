#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/report.hpp"
#include "runtime/driver.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr unsigned steps = 100;
constexpr unsigned blocks = 4;
constexpr unsigned chain_threads = 256;
constexpr std::size_t chain_items = std::size_t{blocks} * chain_threads;
constexpr int chain_rounds = 1001;

// No two steps commute, so the result shows that all ran, and in order.
constexpr const char* chain_kernels = R"(
extern "C" __global__ void step(unsigned* x, unsigned k) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = x[i] * 3 + k;
}

extern "C" __global__ void fused(unsigned* x, unsigned steps) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned value = x[i];
  for (unsigned k = 0; k < steps; ++k) value = value * 3 + k;
  x[i] = value;
}
)";

/// A way to queue the whole chain.
struct Way {
  std::string label;
  std::function<void()> queue;
};

class Chain {
public:
  Chain() {
    cuda_.check(cuda_.cuCtxPushCurrent_v2(gpu_.native()), "make the context current");
    cuda_.check(cuda_.cuGraphCreate(&bare_graph_, 0), "create a graph");
    CUgraphNode last = nullptr;
    for (unsigned k = 0; k < steps; ++k) {
      std::array<void*, 2> arguments{&address_, &k};
      CUDA_KERNEL_NODE_PARAMS_v2 node{};
      node.func = function_;
      node.gridDimX = blocks;
      node.blockDimX = chain_threads;
      node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
      node.kernelParams = arguments.data();
      CUgraphNode before = last;
      cuda_.check(cuda_.cuGraphAddKernelNode_v2(&last, bare_graph_, k == 0 ? nullptr : &before, k == 0 ? 0 : 1, &node),
                  "add a node");
    }
    cuda_.check(cuda_.cuGraphInstantiateWithFlags(&bare_executable_, bare_graph_, 0), "instantiate a graph");
    cuda_.check(cuda_.cuGraphUpload(bare_executable_, stream_.native()), "upload a graph");
  }
  Chain(const Chain&) = delete;
  Chain(Chain&&) = delete;
  Chain& operator=(const Chain&) = delete;
  Chain& operator=(Chain&&) = delete;
  ~Chain() {
    cuda_.cuGraphExecDestroy(bare_executable_);
    cuda_.cuGraphDestroy(bare_graph_);
    CUcontext popped = nullptr;
    cuda_.cuCtxPopCurrent_v2(&popped);
  }

  Way bare_launches() {
    return {"100 x cuLaunchKernel", [this] {
              for (unsigned k = 0; k < steps; ++k) {
                std::array<void*, 2> arguments{&address_, &k};
                cuda_.check(cuda_.cuLaunchKernel(function_, blocks, 1, 1, chain_threads, 1, 1, 0, stream_.native(),
                                                 arguments.data(), nullptr),
                            "launch");
              }
            }};
  }
  Way bare_graph() {
    return {"a graph built by hand on the driver", [this] {
              if (cuda_.cuGraphLaunch(bare_executable_, stream_.native()) != CUDA_SUCCESS) {
                throw std::runtime_error("cuGraphLaunch failed");
              }
            }};
  }
  Way launches() {
    return {"100 x Kernel::launch", [this] { launch_steps(); }};
  }
  Way graph() {
    return {"Graph::launch", [this] { graph_.launch(stream_); }};
  }
  Way fused() {
    return {"the same work fused into one kernel", [this] { fused_.launch(shape_, values_, steps); }};
  }

  void verify(const Way& way) const {
    unsigned expected = 1;
    for (unsigned k = 0; k < steps; ++k) expected = expected * 3 + k;
    values_.upload(std::vector(chain_items, 1U));
    way.queue();
    if (values_.download() != std::vector(chain_items, expected))
      throw std::runtime_error(way.label + ": wrong result");
  }

  /// Each sample starts on an idle stream, and follows an unmeasured run so that it finds its own code in the cache.
  [[nodiscard]] Contender timed(const Way& way, bool to_completion, std::optional<Target> target = {}) const {
    const auto sample = [this, queue = way.queue, to_completion] {
      queue();
      wait();
      const double seconds = seconds_for([&] {
        queue();
        if (to_completion) wait();
      });
      wait();
      return seconds;
    };
    return {.label = way.label, .sample = sample, .target = target};
  }

private:
  void wait() const { cuda_.check(cuda_.cuStreamSynchronize(stream_.native()), "wait"); }
  void launch_steps() const {
    for (unsigned k = 0; k < steps; ++k) step_.launch(shape_, values_, k);
  }

  const detail::Driver& cuda_ = detail::driver();
  Device gpu_;
  Module module_ = gpu_.load(Source::text("chain.cu", chain_kernels));
  Kernel step_ = module_.kernel("step");
  Kernel fused_ = module_.kernel("fused");
  CUfunction function_ = step_.native();
  Buffer<unsigned> values_ = gpu_.allocate<unsigned>(chain_items);
  DeviceAddress address_ = values_.native();
  Stream stream_{gpu_};
  LaunchConfig shape_{.grid = blocks, .block = chain_threads, .stream = stream_};
  Graph graph_ = Graph::record(stream_, [this] { launch_steps(); });
  CUgraph bare_graph_ = nullptr;
  CUgraphExec bare_executable_ = nullptr;
};

}  // namespace

void graph_chain() {
  Chain chain;
  for (const Way& way : {chain.bare_launches(), chain.launches(), chain.bare_graph(), chain.graph(), chain.fused()}) {
    chain.verify(way);
  }
  for (const bool to_completion : {false, true}) {
    fmt::print("  {}:\n", to_completion ? "time to completion" : "the host's time");
    const auto timed = [&](const Way& way, std::optional<Target> target = {}) {
      return chain.timed(way, to_completion, target);
    };
    const std::optional<Target> saving = to_completion ? std::nullopt : std::optional(at_most(1 - 0.98));
    const std::array against_launches{timed(chain.bare_launches()), timed(chain.launches()),
                                      timed(chain.graph(), saving), timed(chain.fused())};
    print_percentiles(interleave(against_launches, chain_rounds), microseconds);
    const std::array against_graph{timed(chain.bare_graph()), timed(chain.graph(), at_most(1.02))};
    print_percentiles(interleave(against_graph, chain_rounds), microseconds);
  }
}

}  // namespace cukload::benchmarks
