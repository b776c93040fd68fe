// Events, and how a stream joins a capture through one.

#include "stand_in/state.hpp"

#include <algorithm>

// CUDA 13 gives this name to a second version. The driver exports both.
#undef cuEventElapsedTime
// NOLINTNEXTLINE(readability-identifier-naming, readability-redundant-declaration)
extern "C" [[gnu::visibility("default")]] CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end);

namespace cukload::stand_in {
namespace {

using Clock = std::chrono::steady_clock;

CUresult with_event(State& driver, CUevent handle, const std::function<CUresult(EventRecord&)>& body) {
  const auto found = driver.events.find(handle);
  return found != driver.events.end() ? body(found->second)
                                      : driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live event");
}

/// For the calls that ask about an event's work, which a captured event doesn't have. `body` gets a copy, since
/// it may let go of the lock.
CUresult ask_event(std::string_view name, CUevent handle,
                   const std::function<CUresult(State&, const EventRecord&)>& body) {
  return call_in_context(name, [&](State& driver, CUctx_st&) {
    return with_event(driver, handle, [&](const EventRecord& event) {
      if (event.capture) return event.capture->spoil(CUDA_ERROR_CAPTURED_EVENT);
      const CUresult refusal = refuse_unsafe_call(driver);
      return refusal != CUDA_SUCCESS ? refusal : body(driver, EventRecord(event));
    });
  });
}

CUresult join_capture(Queue& queue, const EventRecord& event) {
  if (event.capture->has_ended) return CUDA_ERROR_INVALID_VALUE;
  if (event.capture->is_spoilt) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  if (queue.handle == nullptr) return event.capture->spoil(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  if (queue.capture && queue.capture != event.capture)
    return queue.capture->spoil(event.capture->spoil(CUDA_ERROR_STREAM_CAPTURE_MERGE));
  queue.capture = event.capture;
  for (CUgraphNode node : event.last_nodes) {
    if (std::ranges::count(queue.last_nodes, node) == 0) queue.last_nodes.push_back(node);
  }
  return CUDA_SUCCESS;
}

CUresult record_event(State& driver, Queue& queue, EventRecord& event) {
  if (event.context != queue.context) return driver.misuse(CUDA_ERROR_INVALID_HANDLE, "an event of another context");
  if (queue.capture && queue.capture->is_spoilt) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  event.capture = queue.capture;
  event.last_nodes = queue.last_nodes;
  if (queue.capture) return CUDA_SUCCESS;
  Work stamp;
  if (event.time) {
    event.time = std::make_shared<Clock::time_point>();
    stamp.run = [time = event.time] { *time = Clock::now(); };
  }
  const CUresult result = submit(driver, queue, std::move(stamp));
  event.mark = queue.end();
  return result;
}

}  // namespace
}  // namespace cukload::stand_in

using namespace cukload::stand_in;

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return call_in_context("cuEventCreate", [&](State& driver, CUctx_st& context) {
    *event = driver.new_handle<CUevent>();
    EventRecord& record = driver.events[*event];
    record.context = &context;
    if ((flags & CU_EVENT_DISABLE_TIMING) == 0) record.time = std::make_shared<Clock::time_point>();
    return CUDA_SUCCESS;
  });
}

CUresult cuEventDestroy(CUevent event) {
  return call_in_context("cuEventDestroy", [&](State& driver, CUctx_st&) {
    return driver.events.erase(event) == 1 ? CUDA_SUCCESS
                                           : driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live event");
  });
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
  return call_on_stream("cuEventRecord", stream, [&](State& driver, Queue& queue) {
    return with_event(driver, handle, [&](EventRecord& event) { return record_event(driver, queue, event); });
  });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent handle, unsigned /*flags*/) {
  return call_on_stream("cuStreamWaitEvent", stream, [&](State& driver, Queue& queue) {
    return with_event(driver, handle, [&](const EventRecord& event) {
      if (event.capture) return join_capture(queue, event);
      if (!event.mark.queue) return CUDA_SUCCESS;
      if (queue.capture) return queue.capture->spoil(CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
      return submit(driver, queue, {.after = {event.mark}});
    });
  });
}

CUresult cuEventQuery(CUevent handle) {
  return ask_event("cuEventQuery", handle, [](State& driver, const EventRecord& event) {
    return run_to(driver, event.mark) ? end_wait(driver, *event.context) : CUDA_ERROR_NOT_READY;
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return ask_event("cuEventSynchronize", handle, [](State& driver, const EventRecord& event) {
    wait_for(driver, event.mark);
    return end_wait(driver, *event.context);
  });
}

CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end) {
  return ask_event("cuEventElapsedTime", end, [&](State& driver, const EventRecord& last) {
    return with_event(driver, start, [&](const EventRecord& first) {
      if (first.capture) return first.capture->spoil(CUDA_ERROR_CAPTURED_EVENT);
      if (!first.time || !last.time || !first.mark.queue || !last.mark.queue) return CUDA_ERROR_INVALID_HANDLE;
      if (!run_to(driver, first.mark) || !run_to(driver, last.mark)) return CUDA_ERROR_NOT_READY;
      return give(ms, std::chrono::duration<float, std::milli>(*last.time - *first.time).count());
    });
  });
}
