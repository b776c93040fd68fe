// Changes a recorded launch. After any failure, the graph is unchanged.

#include "runtime/graph/graph_state.hpp"
#include "runtime/launch/native_launch.hpp"
#include "support/fail.hpp"

namespace cukload::detail {
namespace {

/// A launch in the form that the driver takes for a node. The parameters point into `arguments`.
class NodeParameters {
public:
  NodeParameters(const KernelState& kernel, const LaunchConfig& shape, const RecordedArguments& arguments)
      : native_(native_node(kernel.handle(), shape)) {
    pointers_.reserve(arguments.values.size());
    // The driver only reads through them.
    for (const auto& value : arguments.values) pointers_.push_back(const_cast<std::byte*>(value.data()));
  }

  [[nodiscard]] const CUDA_KERNEL_NODE_PARAMS_v2* get() noexcept {
    native_.kernelParams = pointers_.data();
    return &native_;
  }

private:
  std::vector<void*> pointers_;
  CUDA_KERNEL_NODE_PARAMS_v2 native_;
};

}  // namespace

LaunchConfig GraphState::with_recorded_attributes(std::size_t index, LaunchConfig config) const {
  const RecordedLaunch& launch = recorded_.launches[index];
  if (!knows_nodes_) {
    fail(ErrorCode::bad_capture,
         "can't update launch {}: several threads queued work on one stream at once while the graph was recorded, "
         "so its launches can't be told apart. Give each thread a stream of its own",
         index);
  }
  const auto keep = [&]<class T>(T& wanted, const T& recorded, std::string_view name) {
    if (wanted != T{} && wanted != recorded) {
      fail(ErrorCode::bad_launch,
           "can't change `{}` of launch {} ({}): the driver updates only the grid, block, shared memory and "
           "arguments in place. Leave it out, or record the graph again",
           name, index, launch.kernel->info().name);
    }
    wanted = recorded;
  };
  keep(config.cluster, launch.shape.cluster, "cluster");
  keep(config.cooperative, launch.shape.cooperative, "cooperative");
  keep(config.dependent, launch.shape.dependent, "dependent");
  keep(config.priority, launch.shape.priority, "priority");
  keep(config.carveout, launch.shape.carveout, "carveout");
  config.stream = {};
  return config;
}

void GraphState::enable_node(const RecordedLaunch& launch, bool is_enabled) {
  context_->check(context_->cuda().cuGraphNodeSetEnabled(executable_, launch.node, is_enabled ? 1 : 0),
                  "switch a graph's launch on or off");
}

void GraphState::change_node(RecordedLaunch& launch, LaunchConfig shape, const RecordedArguments& arguments) {
  const bool is_enabled = shape.grid.x != 0;
  if (!is_enabled) shape = launch.shape;
  const Driver& cuda = context_->cuda();
  const auto set = [&](NodeParameters parameters) {
    const CUresult result = cuda.cuGraphExecKernelNodeSetParams_v2(executable_, launch.node, parameters.get());
    return result != CUDA_SUCCESS ? result : cuda.cuGraphKernelNodeSetParams_v2(launch.node, parameters.get());
  };
  try {
    if (const CUresult result = set({*launch.kernel, shape, arguments}); result != CUDA_SUCCESS) {
      context_->fail(result, fmt::format("update {} in a graph", launch.kernel->info().name), cuda.last_log_line());
    }
    if (is_enabled != launch.is_enabled) enable_node(launch, is_enabled);
  } catch (...) {
    set({*launch.kernel, launch.shape, launch.arguments});
    throw;
  }
  launch.shape = shape;
  launch.is_enabled = is_enabled;
}

void GraphState::update(std::size_t index, const LaunchConfig& config, std::span<const Argument> arguments) {
  require_launch(index);
  // Declared before the lock so that they are destroyed after unlocking, since dropping the last copy of a buffer may
  // wait.
  std::vector<Owner> passed;
  RecordedArguments next;
  const Context::CaptureSafeScope scope(*context_);
  const std::scoped_lock lock(mutex_);
  context_->check(context_->fault(), "update a graph");

  RecordedLaunch& launch = recorded_.launches[index];
  const CheckedLaunch checked = launch.kernel->check(with_recorded_attributes(index, config), arguments);
  next = RecordedArguments::of(*launch.kernel, arguments, checked.pointers.data());

  if (is_exposed_.load()) ++replays_;
  for (RecordedArguments::Held& held : next.held) {
    const auto* before = launch.arguments.find(held.owner);
    held.since = before == nullptr ? replays_ : before->since;
  }
  fences_->take_finished(passed);
  for (const RecordedArguments::Held& held : launch.arguments.held) {
    const bool was_replayed = held.since != replays_;
    if (was_replayed && next.find(held.owner) == nullptr) {
      fences_->retained_until_replayed(executable_, replays_).push_back(held.owner);
    }
  }
  change_node(launch, checked.shape, next);
  std::swap(launch.arguments, next);
}

void GraphState::reshape(std::size_t index, const LaunchConfig& config) {
  require_launch(index);
  const Context::CaptureSafeScope scope(*context_);
  const std::scoped_lock lock(mutex_);
  context_->check(context_->fault(), "update a graph");
  RecordedLaunch& launch = recorded_.launches[index];
  change_node(launch, launch.kernel->plan(with_recorded_attributes(index, config)), launch.arguments);
}

}  // namespace cukload::detail
