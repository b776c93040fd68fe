// Pays a first launch's hidden costs early. Instantiating a graph makes the driver set up everything that the graph's
// kernels need, so a warm-up instantiates a graph of one launch and never runs it.

#include "runtime/launch/kernel_state.hpp"
#include "runtime/launch/native_launch.hpp"
#include "runtime/module_state.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// Measures each warm-up step's time and its use of GPU memory. The context must be current.
class WarmUpMeter {
public:
  explicit WarmUpMeter(Context& context) : context_(context) {}

  template <class Work>
  void measure_step(WarmUpStep step, std::size_t limit_bytes, const Work& work) {
    const std::size_t before = free_bytes();
    const PhaseTimer timer(Phase::warm_up);
    work();
    const Cost cost = timer.stop(to_string(step));
    add_cost(costs_, cost);
    add({.step = step,
         .ms = cost.ms,
         .reserved_bytes = before - std::min(before, free_bytes()),
         .limit_bytes = limit_bytes});
  }

  void add(const WarmUpCost& cost) { add_step(report_, cost); }

  /// One driver call sets up both the printf buffer and the heap, and was measured as `printf_buffer`. The printf
  /// buffer lies in host memory, so this moves the GPU memory of that step to a `heap` step.
  void split_off_heap(std::size_t limit_bytes) {
    const auto printing = std::ranges::find(report_.steps, WarmUpStep::printf_buffer, &WarmUpCost::step);
    const std::size_t reserved = std::exchange(printing->reserved_bytes, 0);
    add({.step = WarmUpStep::heap, .reserved_bytes = reserved, .limit_bytes = limit_bytes});
  }

  [[nodiscard]] std::size_t free_bytes() const {
    std::size_t free = 0;
    std::size_t total = 0;
    context_.check(context_.cuda().cuMemGetInfo_v2(&free, &total), "read the GPU's free memory");
    return free;
  }

  [[nodiscard]] const WarmUp& report() const noexcept { return report_; }
  [[nodiscard]] const Costs& costs() const noexcept { return costs_; }

private:
  Context& context_;
  WarmUp report_;
  Costs costs_;
};

std::size_t limit_of(Context& context, CUlimit limit) {
  std::size_t bytes = 0;
  context.check(context.cuda().cuCtxGetLimit(&bytes, limit), "read a limit of the context");
  return bytes;
}

/// Makes the printf buffer or the heap at least `bytes`, and returns the resulting size.
std::size_t enlarge(Context& context, CUlimit limit, std::string_view what, std::size_t bytes) {
  const std::size_t before = limit_of(context, limit);
  if (bytes <= before) return before;
  if (const CUresult result = context.cuda().cuCtxSetLimit(limit, bytes); result != CUDA_SUCCESS) {
    context.fail(result, fmt::format("enlarge the {} from {} to {}", what, byte_size(before), byte_size(bytes)),
                 result == CUDA_ERROR_INVALID_VALUE
                     ? "its size is fixed once a kernel that uses it has been launched or warmed up, "
                       "so ask in the first warm-up"
                     : "");
  }
  return limit_of(context, limit);
}

void grow_stack(Context& context, const std::string& kernel, std::size_t bytes, WarmUpMeter& meter) {
  if (bytes <= limit_of(context, CU_LIMIT_STACK_SIZE)) return;
  meter.measure_step(WarmUpStep::stack, bytes, [&] {
    const CUresult result = context.cuda().cuCtxSetLimit(CU_LIMIT_STACK_SIZE, bytes);
    if (result == CUDA_SUCCESS) return;
    std::string advice;
    if (result == CUDA_ERROR_INVALID_VALUE) advice = "a thread's stack must be under 512 KiB";
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
      advice = fmt::format("that is reserved for every thread that the GPU can hold, and {} is free",
                           byte_size(meter.free_bytes()));
    }
    context.fail(result, fmt::format("give {} a stack of {}", kernel, byte_size(bytes)), advice);
  });
}

void instantiate_dummy_graph(Context& context, CUfunction function, const KernelInfo& kernel) {
  if (kernel.needs_cluster) return;  // The cluster's size isn't known until a launch.
  const Driver& cuda = context.cuda();
  const std::string action = "warm up " + kernel.name;
  const auto owned = [](auto* handle, auto destroy) {
    return std::unique_ptr<std::remove_pointer_t<decltype(handle)>, decltype(destroy)>(handle, destroy);
  };

  std::size_t largest = 1;
  for (const Parameter& param : kernel.params) largest = std::max(largest, param.size);
  std::vector<std::byte> zeros(largest);
  std::vector<void*> arguments(kernel.params.size(), zeros.data());
  const LaunchConfig shape{.grid = kernel.required_cluster.given() ? kernel.required_cluster : 1,
                           .block = kernel.required_block.given() ? kernel.required_block : 1};
  CUDA_KERNEL_NODE_PARAMS_v2 launch = native_node(function, shape);
  launch.kernelParams = arguments.data();

  CUgraph graph = nullptr;
  context.check(cuda.cuGraphCreate(&graph, 0), action);
  const auto own_graph = owned(graph, cuda.cuGraphDestroy);
  CUgraphNode node = nullptr;
  context.check(cuda.cuGraphAddKernelNode_v2(&node, graph, nullptr, 0, &launch), action);
  CUgraphExec executable = nullptr;
  context.check(cuda.cuGraphInstantiateWithFlags(&executable, graph, 0), action);
  const auto own_executable = owned(executable, cuda.cuGraphExecDestroy);
  CUstream stream = nullptr;
  context.check(cuda.cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, 0), action);
  const auto own_stream = owned(stream, cuda.cuStreamDestroy_v2);
  context.check(cuda.cuGraphUpload(executable, stream), action);
  context.check(cuda.cuStreamSynchronize(stream), action);
}

}  // namespace

WarmUp KernelState::warm_up(const WarmUpOptions& options) {
  const Context::CaptureSafeScope scope(context_);
  context_.check(context_.fault(), "warm up " + info_.name);
  if (options.shared_bytes > shared_limit_.load()) raise_shared_limit(options.shared_bytes);
  allow_large_cluster({});
  static_cast<void>(automatic_threads(options.shared_bytes));
  const SystemCalls calls = system_calls_();

  WarmUpState& paid = context_.warmed_up();
  const std::scoped_lock one_at_a_time(paid.mutex);
  const std::size_t printf_bytes =
      calls.prints ? enlarge(context_, CU_LIMIT_PRINTF_FIFO_SIZE, "printf buffer", options.printf_bytes) : 0;
  const std::size_t heap_bytes =
      calls.allocates ? enlarge(context_, CU_LIMIT_MALLOC_HEAP_SIZE, "device heap", options.heap_bytes) : 0;
  WarmUpMeter meter(context_);
  grow_stack(context_, info_.name, std::max(options.stack_bytes, info_.local_bytes), meter);

  if (!is_warm_) {
    const bool needs_printf = calls.prints && !paid.printf_buffer;
    const bool needs_heap = calls.allocates && !paid.heap;
    const auto work = [this] { instantiate_dummy_graph(context_, handle_, info_); };
    if (needs_printf) {
      meter.measure_step(WarmUpStep::printf_buffer, printf_bytes, work);
      if (needs_heap) meter.split_off_heap(heap_bytes);
    } else {
      meter.measure_step(needs_heap ? WarmUpStep::heap : WarmUpStep::queue, needs_heap ? heap_bytes : 0, work);
    }
    paid.printf_buffer = paid.printf_buffer || calls.prints;
    paid.heap = paid.heap || calls.allocates;
    is_warm_ = true;
  }
  const std::scoped_lock lock(mutex_);
  add_costs(costs_, meter.costs());
  return meter.report();
}

void add_step(WarmUp& report, const WarmUpCost& cost) {
  const auto known = std::ranges::lower_bound(report.steps, cost.step, {}, &WarmUpCost::step);
  if (known == report.steps.end() || known->step != cost.step) {
    report.steps.insert(known, cost);
    return;
  }
  known->ms += cost.ms;
  known->reserved_bytes += cost.reserved_bytes;
  known->limit_bytes = std::max(known->limit_bytes, cost.limit_bytes);
}

WarmUp ModuleState::warm_up(const WarmUpOptions& options) {
  const Context::CaptureSafeScope scope(*context_);
  const PhaseTimer timer(Phase::warm_up);
  WarmUpMeter meter(*context_);
  std::vector<KernelState*> kernels;
  const auto resolve_all = [&] {
    for (const KernelInfo& info : image_.kernels()) kernels.push_back(&kernel(info, PhaseTimer(Phase::resolve)));
  };
  const bool are_resolved = [this] {
    const std::scoped_lock lock(mutex_);
    return kernels_.size() == image_.kernels().size();
  }();
  if (are_resolved) {
    resolve_all();
  } else {
    meter.measure_step(WarmUpStep::code, 0, resolve_all);
  }

  for (KernelState* state : kernels) {
    // Cap the shared memory, which may be meant for other kernels and too large for this kernel.
    WarmUpOptions own = options;
    const std::size_t most = context_->info().max_shared_bytes_per_block;
    own.shared_bytes = std::min(options.shared_bytes, most - std::min(most, state->info().shared_bytes));
    for (const WarmUpCost& cost : state->warm_up(own).steps) meter.add(cost);
  }
  const std::scoped_lock lock(mutex_);
  if (!meter.report().steps.empty()) add_cost(warm_up_costs_, timer.stop());
  return meter.report();
}

}  // namespace cukload::detail
