#include <cukload/device.hpp>

#include "runtime/event_state.hpp"
#include "runtime/graph/recorded.hpp"
#include "runtime/graph/recording.hpp"
#include "runtime/stream_state.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

namespace cukload {
namespace detail {

StreamState::StreamState(std::shared_ptr<Context> context, const StreamOptions& options)
    : context_(std::move(context)), is_owned_(true) {
  const Context::CaptureSafeScope scope(*context_);
  const unsigned flags = options.follows_default_stream ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
  context_->check(context_->cuda().cuStreamCreateWithPriority(&handle_, flags, options.priority), "create a stream");
}

StreamState::StreamState(std::shared_ptr<Context> context, CUstream handle)
    : context_(std::move(context)), handle_(handle), is_owned_(false) {
  // These handles mean a stream of whichever context is current.
  if (is_default_stream(handle) || handle == CU_STREAM_PER_THREAD) return;
  const Context::CaptureSafeScope scope(*context_);
  // During a capture, some drivers refuse cuStreamGetCtx and invalidate the capture.
  if (is_capturing(*context_, handle)) return;
  CUcontext owner = nullptr;
  context_->check(context_->cuda().cuStreamGetCtx(handle, &owner), "borrow a stream");
  if (owner != context_->handle()) {
    fail(ErrorCode::bad_argument,
         "can't borrow a stream for device {}: it belongs to another context; pass the Device that it was created on, "
         "or Device::borrow of its context",
         context_->info().ordinal);
  }
}

StreamState::~StreamState() {
  if (is_owned_) context_->release_now([this] { context_->cuda().cuStreamDestroy_v2(handle_); });
}

void StreamState::wait_for(CUevent event) {
  const Context::Scope scope(*context_);
  if (const CUresult result = context_->cuda().cuStreamWaitEvent(handle_, event, 0); result != CUDA_SUCCESS) {
    context_->fail(result, "make a stream wait for an event",
                   result == CUDA_ERROR_STREAM_CAPTURE_ISOLATION
                       ? "A recorded stream can wait only for work in the same recording"
                       : "");
  }
}

void StreamState::wait_for(const StreamState& other) {
  const Context::Scope scope(*context_);
  const auto recording = recording_id(*context_, handle_);
  if (recording && (other.context_ != context_ || recording != recording_id(*context_, other.handle_))) {
    fail(ErrorCode::bad_capture,
         "can't make a recorded stream wait for one outside its recording; "
         "wait before recording, or first let the other stream join by waiting for this one");
  }
  EventState mark(other.context_, EventOptions{});
  mark.record(other.handle_);
  wait_for(mark.handle());
}

/// Throws if the stream is being captured. The driver would refuse the call too, but would also invalidate the capture.
void StreamState::refuse_while_captured(std::string_view action) const {
  if (!is_capturing(*context_, handle_)) return;
  fail(ErrorCode::bad_capture,
       "can't {} while it is being recorded: recorded work doesn't run yet. Do it after launching the graph", action);
}

/// Keeps the highest number, because waits may end out of order.
void StreamState::note_wait_ended(std::uint64_t wait) noexcept {
  std::uint64_t ended = waits_ended_.load();
  while (ended < wait && !waits_ended_.compare_exchange_weak(ended, wait)) {
  }
}

void StreamState::synchronize() {
  const Context::CaptureSafeScope scope(*context_);
  refuse_while_captured("wait for a stream");
  const std::uint64_t wait = ++waits_begun_;
  context_->timing_first_wait(
      [this] { context_->check(context_->cuda().cuStreamSynchronize(handle_), "wait for a stream"); });
  note_wait_ended(wait);
}

bool StreamState::is_done() {
  const Context::CaptureSafeScope scope(*context_);
  refuse_while_captured("ask whether a stream is done");
  const std::uint64_t wait = ++waits_begun_;
  const CUresult result = context_->cuda().cuStreamQuery(handle_);
  if (result == CUDA_ERROR_NOT_READY) return false;
  context_->check(result, "ask whether a stream is done");
  note_wait_ended(wait);
  return true;
}

}  // namespace detail

Stream::Stream(std::shared_ptr<detail::StreamState> state) noexcept
    : state_(std::move(state)), native_(state_->handle()) {}

Stream::Stream(const Device& device, const StreamOptions& options)
    : Stream(std::make_shared<detail::StreamState>(detail::Access::context(device), options)) {}

Stream Stream::borrow(const Device& device, StreamView stream) {
  return Stream(std::make_shared<detail::StreamState>(detail::Access::context(device), stream.native()));
}

void Stream::wait(const Event& event) const {
  const detail::Context::Scope scope(*state_->context());
  detail::Access::state(event)->require_usable_mark();
  state_->wait_for(event.native());
  detail::note_joined_stream(state_);
}

void Stream::wait(const Stream& other) const {
  const detail::Context::Scope scope(*state_->context());
  state_->wait_for(*other.state_);
  detail::note_joined_stream(state_);
}

bool Stream::is_done() const { return state_->is_done(); }
void Stream::synchronize() const { state_->synchronize(); }

}  // namespace cukload
