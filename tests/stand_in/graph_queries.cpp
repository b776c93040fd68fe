// What a graph holds, and switching its nodes off.

#include "stand_in/state.hpp"

#include <algorithm>
#include <tuple>

namespace cukload::stand_in {
namespace {

CUresult read_graph(std::string_view name, CUgraph handle, const std::function<void(const GraphRecord&)>& read) {
  return call(name, [&](State& driver) {
    const auto found = driver.graphs.find(handle);
    if (found == driver.graphs.end()) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a live graph");
    read(found->second);
    return CUDA_SUCCESS;
  });
}

/// A fill uses one range of memory, and a copy two.
CUgraphNodeType type_of(const Work& work) {
  if (work.launch) return CU_GRAPH_NODE_TYPE_KERNEL;
  if (work.memory.empty()) return CU_GRAPH_NODE_TYPE_EMPTY;
  return work.memory.size() == 1 ? CU_GRAPH_NODE_TYPE_MEMSET : CU_GRAPH_NODE_TYPE_MEMCPY;
}

CUresult read_node(std::string_view name, CUgraphNode handle, std::optional<CUgraphNodeType> type,
                   const std::function<void(const Work&)>& read) {
  return call(name, [&](State& driver) {
    for (const auto& [known, graph] : driver.graphs) {
      const auto node = std::ranges::find(graph.nodes, handle, &Node::handle);
      if (node == graph.nodes.end() || (type && type != type_of(node->work))) continue;
      read(node->work);
      return CUDA_SUCCESS;
    }
    return driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a live node of that type");
  });
}

}  // namespace
}  // namespace cukload::stand_in

using namespace cukload::stand_in;

CUresult cuGraphGetNodes(CUgraph handle, CUgraphNode* nodes, std::size_t* count) {
  return read_graph("cuGraphGetNodes", handle, [&](const GraphRecord& graph) {
    *count = nodes == nullptr ? graph.nodes.size() : std::min(*count, graph.nodes.size());
    for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) nodes[i] = graph.nodes[i].handle;
  });
}

CUresult cuGraphGetEdges_v2(CUgraph handle, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* kinds,
                            std::size_t* count) {
  return read_graph("cuGraphGetEdges", handle, [&](const GraphRecord& graph) {
    std::vector<std::pair<CUgraphNode, CUgraphNode>> edges;
    for (const Node& node : graph.nodes) {
      for (CUgraphNode before : node.after) edges.emplace_back(before, node.handle);
    }
    *count = from == nullptr ? edges.size() : std::min(*count, edges.size());
    for (std::size_t i = 0; from != nullptr && i < *count; ++i) {
      std::tie(from[i], to[i]) = edges[i];
      if (kinds != nullptr) kinds[i] = {};
    }
  });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return read_node("cuGraphNodeGetType", node, std::nullopt, [&](const Work& work) { *type = type_of(work); });
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* params) {
  return read_node("cuGraphKernelNodeGetParams", node, CU_GRAPH_NODE_TYPE_KERNEL, [&](const Work& work) {
    const Launch launch = work.launch.value_or(Launch{});
    *params = {};
    params->func = launch.function;
    std::tie(params->gridDimX, params->gridDimY, params->gridDimZ) = std::tuple_cat(launch.grid);
    std::tie(params->blockDimX, params->blockDimY, params->blockDimZ) = std::tuple_cat(launch.block);
    params->sharedMemBytes = launch.shared_bytes;
  });
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* params) {
  return read_node("cuGraphMemcpyNodeGetParams", node, CU_GRAPH_NODE_TYPE_MEMCPY, [&](const Work& work) {
    params->WidthInBytes = work.memory.front().size;
    params->Height = params->Depth = 1;
  });
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* params) {
  return read_node("cuGraphMemsetNodeGetParams", node, CU_GRAPH_NODE_TYPE_MEMSET, [&](const Work& work) {
    params->width = work.memory.front().size;
    params->height = params->elementSize = 1;
  });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return call_in_context("cuFuncGetName", [&](State& driver, CUctx_st& context) {
    return is_live(driver, function, context) ? give(name, function->info.symbol.c_str())
                                              : driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live kernel");
  });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode handle, unsigned is_enabled) {
  return call("cuGraphNodeSetEnabled", [&](State& driver) {
    const auto graph = driver.executables.find(executable);
    if (graph == driver.executables.end()) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a live graph");
    const auto node = std::ranges::find(graph->second.nodes, handle, &Node::handle);
    if (node == graph->second.nodes.end()) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "not that graph's node");
    node->is_enabled = is_enabled != 0;
    return CUDA_SUCCESS;
  });
}
