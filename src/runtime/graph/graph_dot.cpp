// Writes a graph in Graphviz's DOT language. The driver's own writer is no use here: it writes only to a file, and
// prints mangled names.

#include "image/names/cxx_type.hpp"
#include "runtime/graph/graph_state.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <map>

namespace cukload::detail {
namespace {

std::string dot_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : printable(text)) {
    switch (c) {
      case '\n': out += "\\n"; break;
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '&': out += "&amp;"; break;  // Graphviz reads entities in any label.
      default: out += c;
    }
  }
  return out + '"';
}

std::string describe_shape(const LaunchConfig& shape) {
  std::string text = fmt::format("grid {}, block {}", to_string(shape.grid), to_string(shape.block));
  if (shape.cluster.given()) text += ", cluster " + to_string(shape.cluster);
  if (shape.shared_bytes != 0) text += fmt::format(", {} shared", byte_size(shape.shared_bytes));
  if (shape.cooperative) text += ", cooperative";
  return text;
}

/// The driver may refuse to describe a node that belongs to the CUDA runtime. Such a node gets a plainer label.
bool query_succeeded(Context& context, CUresult result) {
  if (is_fault(result)) context.fail(result, "read a graph's node");
  return result == CUDA_SUCCESS;
}

/// Describes a kernel node that cukload didn't launch.
std::string describe_kernel(Context& context, CUgraphNode node) {
  const Driver& cuda = context.cuda();
  CUDA_KERNEL_NODE_PARAMS_v2 kernel{};
  if (!query_succeeded(context, cuda.cuGraphKernelNodeGetParams_v2(node, &kernel))) return "kernel";
  const char* symbol = nullptr;
  const bool is_named = kernel.func != nullptr && query_succeeded(context, cuda.cuFuncGetName(&symbol, kernel.func));
  return fmt::format("{}\n{}", is_named ? demangle(symbol).value_or(symbol) : "kernel",
                     describe_shape({.grid = {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
                                     .block = {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
                                     .shared_bytes = kernel.sharedMemBytes}));
}

std::string describe_node(Context& context, CUgraphNode node) {
  const Driver& cuda = context.cuda();
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  context.check(cuda.cuGraphNodeGetType(node, &type), "read a graph's node");
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return describe_kernel(context, node);
    case CU_GRAPH_NODE_TYPE_MEMCPY: {
      CUDA_MEMCPY3D copy{};  // NOLINT(bugprone-invalid-enum-default-initialization): the driver fills it in.
      if (!query_succeeded(context, cuda.cuGraphMemcpyNodeGetParams(node, &copy))) return "copy";
      return "copy\n" + byte_size(copy.WidthInBytes * copy.Height * copy.Depth);
    }
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      CUDA_MEMSET_NODE_PARAMS fill{};
      if (!query_succeeded(context, cuda.cuGraphMemsetNodeGetParams(node, &fill))) return "fill";
      return "fill\n" + byte_size(fill.elementSize * fill.width * fill.height);
    }
    case CU_GRAPH_NODE_TYPE_HOST: return "host function";
    case CU_GRAPH_NODE_TYPE_GRAPH: return "child graph";
    case CU_GRAPH_NODE_TYPE_EMPTY: return "join";
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return "wait for an event";
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return "record an event";
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: return "allocate";
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return "free";
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: return "conditional";
    default: return fmt::format("node of type {}", static_cast<int>(type));
  }
}

std::vector<CUgraphNode> nodes_of(Context& context, CUgraph graph) {
  std::size_t count = 0;
  context.check(context.cuda().cuGraphGetNodes(graph, nullptr, &count), "count a graph's nodes");
  std::vector<CUgraphNode> nodes(count);
  if (count != 0) context.check(context.cuda().cuGraphGetNodes(graph, nodes.data(), &count), "list a graph's nodes");
  return nodes;
}

std::string write_edges(Context& context, CUgraph graph, const std::map<CUgraphNode, std::size_t>& numbers) {
  const Driver& cuda = context.cuda();
  std::size_t count = 0;
  context.check(cuda.cuGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count), "count a graph's edges");
  if (count == 0) return {};
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  context.check(cuda.cuGraphGetEdges_v2(graph, from.data(), to.data(), kinds.data(), &count), "list a graph's edges");
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    text += fmt::format("  n{} -> n{}{};\n", numbers.at(from[i]), numbers.at(to[i]),
                        kinds[i].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC ? " [style=dashed]" : "");
  }
  return text;
}

}  // namespace

std::string write_dot(Context& context, CUgraph graph, std::span<const RecordedLaunch> launches) {
  std::map<CUgraphNode, std::string> labels;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const RecordedLaunch& launch = launches[i];
    labels[launch.node] = fmt::format("{}: {}\n{}", i, launch.kernel->info().name,
                                      launch.is_enabled ? describe_shape(launch.shape) : "no items");
  }
  std::string text = "digraph {\n  node [shape=box];\n";
  std::map<CUgraphNode, std::size_t> numbers;
  for (CUgraphNode node : nodes_of(context, graph)) {
    const auto known = labels.find(node);
    text += fmt::format("  n{} [label={}];\n", numbers.size(),
                        dot_string(known == labels.end() ? describe_node(context, node) : known->second));
    numbers.emplace(node, numbers.size());
  }
  return text + write_edges(context, graph, numbers) + "}\n";
}

}  // namespace cukload::detail
