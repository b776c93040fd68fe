#include <cukload/device.hpp>

#include "runtime/graph/graph_state.hpp"
#include "runtime/graph/recording.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cukload {
namespace detail {
namespace {

/// The graph's name in the launch log. A fault's message puts the word "kernel" before this name.
std::string name_in_log(std::span<const RecordedLaunch> launches) {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  for (const RecordedLaunch& launch : launches) {
    const std::string& name = launch.kernel->info().name;
    if (std::ranges::count(names, name) != 0) continue;
    names.push_back(names.size() < most_named ? name : "another");
    if (names.size() > most_named) break;
  }
  return names.empty() ? "or copy in a graph" : join(names, " or ") + " in a graph";
}

}  // namespace

GraphState::GraphState(std::shared_ptr<Context> context, RecordedGraph recorded, bool owns_graph)
    : context_(std::move(context)), owns_graph_(owns_graph), recorded_(std::move(recorded)) {}

GraphState::~GraphState() {
  if (is_forked_child()) return;
  try {
    // Stream-ordered buffers and pinned blocks don't track the graph's replays, so everything is kept until the replays
    // have ended.
    std::vector<Owner> retired;
    if (fences_) fences_->take_all(retired);
    context_->release([this] {
      if (executable_ != nullptr) context_->cuda().cuGraphExecDestroy(executable_);
      if (owns_graph_) context_->cuda().cuGraphDestroy(recorded_.graph);
    });
  } catch (...) {  // NOLINT(bugprone-empty-catch): out of memory, so the graph leaks until the context ends.
  }
}

void GraphState::instantiate() {
  const Context::CaptureSafeScope scope(*context_);
  log_name_ = name_in_log(recorded_.launches);
  log_entry_.emplace(context_->launch_log(), log_name_);
  knows_nodes_ = knows_each_node();

  const PhaseTimer instantiation(Phase::instantiate);
  const bool has_priorities =
      std::ranges::any_of(recorded_.launches, [](const auto& launch) { return launch.shape.priority.has_value(); });
  const unsigned long long flags = has_priorities ? CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY : 0;
  context_->check(context_->cuda().cuGraphInstantiateWithFlags(&executable_, recorded_.graph, flags),
                  "instantiate a graph");
  for (const RecordedLaunch& launch : recorded_.launches) {
    // If the nodes aren't known for certain, disabling a node might disable another launch. An empty launch is harmless
    // when left enabled, because the kernel checks its index.
    if (!launch.is_enabled && knows_nodes_) enable_node(launch, false);
  }
  add_cost(costs_, instantiation.stop());

  const PhaseTimer upload(Phase::graph_upload);
  fences_ = std::make_unique<ReplayFences>(context_);
  fences_->upload(executable_);
  add_cost(costs_, upload.stop());
}

/// Whether each launch is matched to its own kernel node. A launch takes its stream's latest node, so if another thread
/// queued work in between, two launches share a node or a launch has a copy's node.
bool GraphState::knows_each_node() const {
  std::set<CUgraphNode> seen;
  return std::ranges::all_of(recorded_.launches, [&](const RecordedLaunch& launch) {
    if (launch.node == nullptr || !seen.insert(launch.node).second) return false;
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    context_->check(context_->cuda().cuGraphNodeGetType(launch.node, &type), "read a graph's node");
    return type == CU_GRAPH_NODE_TYPE_KERNEL;
  });
}

void GraphState::launch(CUstream stream) {
  const Context::Scope scope(*context_);
  context_->check(context_->fault(), "launch a graph");
  context_->launch_gate().pass();
  if (context_->recordings().any() && is_capturing(*context_, stream)) [[unlikely]] {
    fail(ErrorCode::bad_capture,
         "can't launch a graph on a stream that is being recorded; queue the work that it was recorded from instead");
  }
  const std::scoped_lock lock(mutex_);
  std::optional<PhaseTimer> timer;
  if (!has_launched_) [[unlikely]]
    timer.emplace(Phase::first_launch);
  context_->check(context_->cuda().cuGraphLaunch(executable_, stream), "launch a graph");
  ++replays_;
  if (log_entry_) log_entry_->record_launch();
  if (timer) [[unlikely]] {
    add_cost(costs_, timer->stop());
    has_launched_ = true;
  }
}

void GraphState::require_launch(std::size_t index) const {
  if (index < launch_count()) return;
  if (!owns_graph_) {
    fail(ErrorCode::bad_argument,
         "a borrowed graph's launches aren't known; use Graph::record to be able to update one");
  }
  fail(ErrorCode::bad_argument, "the graph has no launch {}: it recorded {}, numbered from 0", index, launch_count());
}

const std::shared_ptr<KernelState>& GraphState::kernel(std::size_t index) const {
  require_launch(index);
  return recorded_.launches[index].kernel;
}

LaunchConfig GraphState::config(std::size_t index) const {
  refuse_forked_child();
  require_launch(index);
  const std::scoped_lock lock(mutex_);
  LaunchConfig shape = recorded_.launches[index].shape;
  if (recorded_.launches[index].is_enabled) return shape;
  shape.grid = {};
  return cover(0, shape);
}

std::string GraphState::dot() const {
  const Context::CaptureSafeScope scope(*context_);
  const std::scoped_lock lock(mutex_);
  return write_dot(*context_, recorded_.graph, knows_nodes_ ? recorded_.launches : std::span<const RecordedLaunch>());
}

Costs GraphState::costs() const {
  refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  return costs_;
}

CUgraphExec GraphState::expose() noexcept {
  is_exposed_.store(true);
  return executable_;
}

}  // namespace detail

namespace {

std::shared_ptr<detail::GraphState> instantiate(const std::shared_ptr<detail::Context>& context,
                                                detail::RecordedGraph recorded, bool owns_graph) {
  auto state = std::make_shared<detail::GraphState>(context, std::move(recorded), owns_graph);
  state->instantiate();
  return state;
}

}  // namespace

Graph::Graph(std::shared_ptr<detail::GraphState> state) noexcept : state_(std::move(state)) {}

Graph Graph::record_call(const Stream& stream, void (*call)(void*), void* callable) {
  // A copy, since the work may destroy the caller's `Stream`.
  const std::shared_ptr<detail::StreamState> origin = detail::Access::state(stream);
  return Graph(instantiate(origin->context(), detail::record_work(*origin, [=] { call(callable); }), true));
}

Graph Graph::borrow(const Device& device, CUgraph_st* graph) {
  if (graph == nullptr) detail::fail(ErrorCode::bad_option, "can't borrow a null graph; create or capture one first");
  return Graph(instantiate(detail::Access::context(device), {.graph = graph}, false));
}

void Graph::launch(StreamView stream) const { state_->launch(stream.native()); }
std::size_t Graph::launch_count() const noexcept { return state_->launch_count(); }
Kernel Graph::kernel(std::size_t launch) const { return detail::Access::make<Kernel>(state_->kernel(launch)); }
LaunchConfig Graph::config(std::size_t launch) const { return state_->config(launch); }

void Graph::update_launch(std::size_t launch, const LaunchConfig& config,
                          std::span<const detail::Argument> arguments) const {
  state_->update(launch, config, arguments);
}

void Graph::update(std::size_t launch, const LaunchConfig& config, const ArgumentList& arguments) const {
  update_launch(launch, config, detail::Access::arguments(arguments));
}

void Graph::reshape(std::size_t launch, const LaunchConfig& config) const { state_->reshape(launch, config); }
std::string Graph::dot() const { return state_->dot(); }
Costs Graph::costs() const { return state_->costs(); }
CUgraphExec_st* Graph::native() const noexcept { return state_->expose(); }
CUgraph_st* Graph::native_graph() const noexcept { return state_->graph(); }

}  // namespace cukload
