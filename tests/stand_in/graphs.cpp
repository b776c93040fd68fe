// Graphs: replaying them, and changing their launches.

#include "stand_in/state.hpp"

#include <algorithm>

namespace cukload::stand_in {
namespace {

template <class Handle>
CUresult with_graph(std::map<Handle, GraphRecord>& known, Handle handle,
                    const std::function<CUresult(GraphRecord&)>& body) {
  const auto found = known.find(handle);
  return found != known.end() ? body(found->second) : state().misuse(CUDA_ERROR_INVALID_VALUE, "not a live graph");
}

Node* find_node(GraphRecord& graph, CUgraphNode handle) {
  const auto found = std::ranges::find(graph.nodes, handle, &Node::handle);
  return found != graph.nodes.end() ? &*found : nullptr;
}

Node* find_node(State& driver, CUgraphNode handle) {
  for (auto& [known, graph] : driver.graphs) {
    if (Node* node = find_node(graph, handle)) return node;
  }
  return nullptr;
}

CUresult set_params(State& driver, CUctx_st& context, Node* node, const CUDA_KERNEL_NODE_PARAMS& params) {
  if (node == nullptr || !node->work.launch)
    return driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a live graph's launch");
  Launch launch = *node->work.launch;
  launch.function = params.func;
  launch.grid = {params.gridDimX, params.gridDimY, params.gridDimZ};
  launch.block = {params.blockDimX, params.blockDimY, params.blockDimZ};
  launch.shared_bytes = params.sharedMemBytes;
  const CUresult result = complete_launch(driver, context, launch, params.kernelParams);
  if (result == CUDA_SUCCESS) node->work.launch = std::move(launch);
  return result;
}

CUresult replay(State& driver, Queue& queue, GraphRecord& graph) {
  if (queue.capture) return queue.capture->spoil(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  // Replays of one graph never overlap, whatever their streams.
  CUresult result = submit(driver, queue, {.after = {graph.last_replay}});
  for (const Node& node : graph.nodes) {
    if (result != CUDA_SUCCESS) return result;
    if (!node.is_enabled) continue;
    Work work = node.work;
    if (work.launch) {
      if (!is_live(driver, work.launch->function, *queue.context))
        return driver.misuse(CUDA_ERROR_INVALID_HANDLE, "its kernel has been unloaded");
      work.launch->stream = queue.handle;
      work.launch->from_graph = true;
    }
    result = submit(driver, queue, std::move(work));
  }
  graph.last_replay = queue.end();
  return result;
}

}  // namespace
}  // namespace cukload::stand_in

using namespace cukload::stand_in;

CUresult cuGraphCreate(CUgraph* graph, unsigned /*flags*/) {
  return call_in_context("cuGraphCreate", [&](State& driver, CUctx_st& context) {
    *graph = driver.new_handle<CUgraph>();
    driver.graphs[*graph] = {.context = &context};
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* added, CUgraph handle, const CUgraphNode* after, std::size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* params) {
  return call_in_context("cuGraphAddKernelNode", [&](State& driver, CUctx_st& context) {
    return with_graph(driver.graphs, handle, [&](GraphRecord& graph) {
      Node node{
          .handle = driver.new_handle<CUgraphNode>(), .after = {after, after + count}, .work = {.launch = Launch{}}};
      const CUresult result = set_params(driver, context, &node, *params);
      return result != CUDA_SUCCESS ? result : give(added, graph.nodes.emplace_back(std::move(node)).handle);
    });
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return call("cuGraphDestroy", [&](State& driver) {
    return driver.graphs.erase(graph) == 1 ? CUDA_SUCCESS : driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a live graph");
  });
}

CUresult cuGraphExecDestroy(CUgraphExec graph) {
  return call("cuGraphExecDestroy", [&](State& driver) {
    return driver.executables.erase(graph) == 1 ? CUDA_SUCCESS
                                                : driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a live graph");
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph handle, unsigned long long /*flags*/) {
  return call_in_context("cuGraphInstantiateWithFlags", [&](State& driver, CUctx_st&) {
    return with_graph(driver.graphs, handle, [&](const GraphRecord& graph) {
      for (const Node& node : graph.nodes) {
        if (node.work.launch) reserve_for(*node.work.launch->function);
      }
      *executable = driver.new_handle<CUgraphExec>();
      driver.executables[*executable] = graph;
      return CUDA_SUCCESS;
    });
  });
}

CUresult cuGraphUpload(CUgraphExec executable, CUstream stream) {
  return call_on_stream("cuGraphUpload", stream, [&](State& driver, Queue& queue) {
    if (queue.capture) return queue.capture->spoil(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return with_graph(driver.executables, executable,
                      [&](const GraphRecord& graph) { return submit(driver, queue, {.after = {graph.last_replay}}); });
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  if (!recording.load(std::memory_order_relaxed)) return CUDA_SUCCESS;
  return call_on_stream("cuGraphLaunch", stream, [&](State& driver, Queue& queue) {
    return with_graph(driver.executables, executable, [&](GraphRecord& graph) { return replay(driver, queue, graph); });
  });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* params) {
  return call_in_context("cuGraphExecKernelNodeSetParams", [&](State& driver, CUctx_st& context) {
    if (find_node(driver, node) == nullptr) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "the node's graph is gone");
    return with_graph(driver.executables, executable,
                      [&](GraphRecord& graph) { return set_params(driver, context, find_node(graph, node), *params); });
  });
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* params) {
  return call_in_context("cuGraphKernelNodeSetParams", [&](State& driver, CUctx_st& context) {
    return set_params(driver, context, find_node(driver, node), *params);
  });
}
