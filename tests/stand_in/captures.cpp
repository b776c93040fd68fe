// Stream capture, and what spoils it.

#include "stand_in/state.hpp"

#include <algorithm>
#include <utility>

namespace cukload::stand_in {
namespace {

thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

bool forbids_unsafe_calls(const Capture& capture) {
  if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture.mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
  if (capture.thread == std::this_thread::get_id()) return true;
  return thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL && capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
}

bool all_lead_to(const GraphRecord& graph, const std::vector<CUgraphNode>& last_nodes) {
  std::set<CUgraphNode> reached(last_nodes.begin(), last_nodes.end());
  for (std::size_t left = graph.nodes.size(); left > 0; --left) {
    const Node& node = graph.nodes[left - 1];
    if (!reached.contains(node.handle)) return false;
    reached.insert(node.after.begin(), node.after.end());
  }
  return true;
}

CUresult read_status(State& driver, const Queue& queue, CUstreamCaptureStatus* status) {
  if (queue.capture)
    return give(status,
                queue.capture->is_spoilt ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE);
  const bool follows_a_capture = queue.handle == nullptr && std::ranges::any_of(driver.queues, [&](const auto& other) {
                                   return other->context == queue.context && other->is_blocking && other->capture;
                                 });
  return follows_a_capture ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : give(status, CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult end_capture(State& driver, Queue& origin, CUgraph* graph) {
  const std::shared_ptr<Capture> capture = origin.capture;
  CUresult result = CUDA_SUCCESS;
  if (!all_lead_to(driver.graphs.at(capture->graph), origin.last_nodes)) result = CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
  if (capture->is_spoilt) result = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  for (const auto& queue : driver.queues) {
    if (queue->capture != capture) continue;
    queue->capture.reset();
    queue->last_nodes.clear();
  }
  capture->has_ended = true;
  driver.captures.remove(capture);
  if (result == CUDA_SUCCESS && graph != nullptr) return give(graph, capture->graph);
  driver.graphs.erase(capture->graph);
  return result;
}

}  // namespace

CUresult capture_work(State& driver, Queue& queue, Work work) {
  if (queue.capture->is_spoilt) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  auto* handle = driver.new_handle<CUgraphNode>();
  driver.graphs.at(queue.capture->graph)
      .nodes.push_back({.handle = handle, .after = std::exchange(queue.last_nodes, {handle}), .work = std::move(work)});
  return CUDA_SUCCESS;
}

CUresult refuse_unsafe_call(State& driver) {
  CUresult result = CUDA_SUCCESS;
  for (const auto& capture : driver.captures) {
    if (forbids_unsafe_calls(*capture)) result = capture->spoil(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  }
  return result;
}

CUresult refuse_implicit_wait(State& driver, const Queue& queue) {
  CUresult result = CUDA_SUCCESS;
  if (queue.handle != nullptr) return result;
  for (const auto& other : driver.queues) {
    if (other->context == queue.context && other->is_blocking && other->capture)
      result = other->capture->spoil(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  }
  return result;
}

}  // namespace cukload::stand_in

using namespace cukload::stand_in;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  const CUresult result = quiet_call("cuThreadExchangeStreamCaptureMode");
  if (result == CUDA_SUCCESS) std::swap(*mode, thread_mode);
  return result;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return call_on_stream("cuStreamBeginCapture", stream, [&](State& driver, Queue& queue) {
    if (queue.handle == nullptr) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (queue.capture) return CUDA_ERROR_ILLEGAL_STATE;
    auto* graph = driver.new_handle<CUgraph>();
    driver.graphs[graph] = {.context = queue.context};
    queue.capture =
        driver.captures.emplace_back(std::make_shared<Capture>(Capture{.context = queue.context,
                                                                       .graph = graph,
                                                                       .origin = &queue,
                                                                       .mode = mode,
                                                                       .thread = std::this_thread::get_id()}));
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return call_on_stream("cuStreamEndCapture", stream, [&](State& driver, Queue& queue) {
    give(graph, nullptr);
    if (!queue.capture) return CUDA_ERROR_ILLEGAL_STATE;
    Capture& capture = *queue.capture;
    if (capture.origin != &queue) return capture.spoil(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    if (capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture.thread != std::this_thread::get_id()) {
      return capture.spoil(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
    }
    return end_capture(driver, queue, graph);
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return call_in_context("cuStreamIsCapturing", [&](State& driver, CUctx_st& context) {
    const Queue* queue = find_any_queue(driver, stream, context);
    return queue != nullptr ? read_status(driver, *queue, status)
                            : driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live stream");
  });
}

CUresult cuStreamGetCaptureInfo_v3(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                   const CUgraphNode** nodes, const CUgraphEdgeData** edges, std::size_t* count) {
  return call_on_stream("cuStreamGetCaptureInfo", stream, [&](State& driver, Queue& queue) {
    const CUresult result = read_status(driver, queue, status);
    if (result != CUDA_SUCCESS || !queue.capture || queue.capture->is_spoilt) return result;
    static const std::array<CUgraphEdgeData, 1024> plain_edges{};
    give(id, reinterpret_cast<cuuint64_t>(queue.capture->graph));
    give(graph, queue.capture->graph);
    give(nodes, queue.last_nodes.data());
    give(edges, plain_edges.data());
    return give(count, queue.last_nodes.size());
  });
}
