#include <cukload/device.hpp>

#include "runtime/event_state.hpp"
#include "runtime/graph/recorded.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

namespace cukload {
namespace detail {

EventState::EventState(std::shared_ptr<Context> context, const EventOptions& options)
    : context_(std::move(context)), is_owned_(true), lacks_timing_(!options.timing) {
  unsigned flags = options.timing ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING;
  if (options.sleep) flags |= CU_EVENT_BLOCKING_SYNC;
  const Context::CaptureSafeScope scope(*context_);
  context_->check(context_->cuda().cuEventCreate(&handle_, flags), "create an event");
}

EventState::EventState(std::shared_ptr<Context> context, CUevent handle)
    : context_(std::move(context)), handle_(handle), is_owned_(false) {
  if (handle == nullptr)
    fail(ErrorCode::bad_option, "can't borrow a null event; create one first, or use Event(device)");
}

EventState::~EventState() {
  if (is_owned_) context_->release_now([this] { context_->cuda().cuEventDestroy_v2(handle_); });
}

void EventState::record(CUstream stream) {
  const Context::Scope scope(*context_);
  if (const CUresult result = context_->cuda().cuEventRecord(handle_, stream); result != CUDA_SUCCESS) {
    context_->fail(result, "record an event",
                   result == CUDA_ERROR_INVALID_HANDLE ? "The event and the stream must belong to one context" : "");
  }
  if (is_owned_) recording_.store(recording_id(*context_, stream).value_or(no_recording), std::memory_order_relaxed);
}

/// Throws if the event was last recorded inside a graph. The driver would refuse the call too, but would also
/// invalidate the capture.
void EventState::refuse_recorded_mark(std::string_view action) const {
  if (recording_.load(std::memory_order_relaxed) == no_recording) return;
  fail(ErrorCode::bad_capture,
       "can't {}: its mark was made while recording a graph, where it only orders the recorded streams. "
       "Record the event again, after launching the graph",
       action);
}

void EventState::require_usable_mark() const {
  const std::uint64_t recording = recording_.load(std::memory_order_relaxed);
  if (recording != no_recording && !is_under_way(recording)) refuse_recorded_mark("make a stream wait for an event");
}

bool EventState::is_done() {
  const Context::CaptureSafeScope scope(*context_);
  refuse_recorded_mark("ask whether an event is done");
  const CUresult result = context_->cuda().cuEventQuery(handle_);
  if (result == CUDA_ERROR_NOT_READY) return false;
  context_->check(result, "ask whether an event is done");
  return true;
}

void EventState::synchronize() {
  const Context::CaptureSafeScope scope(*context_);
  refuse_recorded_mark("wait for an event");
  context_->timing_first_wait(
      [this] { context_->check(context_->cuda().cuEventSynchronize(handle_), "wait for an event"); });
}

double EventState::ms_since(EventState& start) {
  if (lacks_timing_ || start.lacks_timing_) {
    fail(ErrorCode::bad_option,
         "can't time two events: the {} one keeps no time; make both with Event(device, {{.timing = true}})",
         start.lacks_timing_ ? "earlier" : "later");
  }
  start.synchronize();
  synchronize();
  const Context::CaptureSafeScope scope(*context_);
  float ms = 0;
  if (const CUresult result = context_->cuda().cuEventElapsedTime(&ms, start.handle_, handle_);
      result != CUDA_SUCCESS) {
    context_->fail(result, "time two events",
                   result == CUDA_ERROR_INVALID_HANDLE
                       ? "Both must keep time, belong to one context, and have been recorded"
                       : "");
  }
  return static_cast<double>(ms);
}

}  // namespace detail

Event::Event(std::shared_ptr<detail::EventState> state) noexcept : state_(std::move(state)) {}

Event::Event(const Device& device, const EventOptions& options)
    : Event(std::make_shared<detail::EventState>(detail::Access::context(device), options)) {}

Event Event::borrow(const Device& device, CUevent_st* event) {
  return Event(std::make_shared<detail::EventState>(detail::Access::context(device), event));
}

void Event::record(StreamView stream) const { state_->record(stream.native()); }
bool Event::is_done() const { return state_->is_done(); }
void Event::synchronize() const { state_->synchronize(); }
double Event::ms_since(const Event& start) const { return state_->ms_since(*start.state_); }
CUevent_st* Event::native() const noexcept { return state_->handle(); }

}  // namespace cukload
