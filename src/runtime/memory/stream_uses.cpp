#include "runtime/memory/stream_uses.hpp"

#include "runtime/graph/recording.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// Treats a driver error as false. A use is added after its copy was queued, so an error must not prevent the use from
/// being tracked.
template <class Question>
bool false_on_driver_error(const Question& question) {
  try {
    return question();
  } catch (const DriverError&) {
    return false;
  }
}

bool is_captured(const StreamState& stream) {
  const Context::Scope scope(*stream.context());
  return is_capturing(*stream.context(), stream.handle());
}

}  // namespace

bool StreamUses::StreamUse::has_passed() {
  if (!is_open) return true;
  const std::shared_ptr<StreamState> state = stream.lock();
  if (state && state->has_passed(ticket)) end();
  return !is_open;
}

void StreamUses::StreamUse::mark() {
  const std::shared_ptr<StreamState> state = stream.lock();
  if (is_marked || !state) return;
  Context& context = *state->context();
  const Context::CaptureSafeScope scope(context);
  // An event that is recorded during a capture says nothing of the work queued before it.
  if (is_capturing(context, state->handle())) return;
  if (event == nullptr) context.check(context.cuda().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "create an event");
  context.check(context.cuda().cuEventRecord(event, state->handle()), "record an event");
  // Another thread may have begun to record this stream meanwhile.
  is_marked = !context.recordings().any() || !is_capturing(context, state->handle());
}

bool StreamUses::StreamUse::has_ended(Context& context) {
  if (has_passed()) return true;
  mark();
  if (!is_marked) return false;
  const Context::CaptureSafeScope scope(context);
  const CUresult result = context.cuda().cuEventQuery(event);
  if (result == CUDA_ERROR_NOT_READY) return false;
  context.check(result, "ask whether a copy has ended");
  end();
  return true;
}

StreamUses::StreamUse& StreamUses::entry_for(const std::shared_ptr<StreamState>& stream) {
  // The per-thread handle means a different stream on each thread, so its later work may not be ordered after its
  // earlier work.
  const bool is_one_queue = stream->handle() != CU_STREAM_PER_THREAD;
  for (StreamUse& use : uses_) {
    if (is_one_queue && use.is_open && use.stream.lock() == stream) return use;
  }
  constexpr std::size_t most_unasked = 4;
  for (StreamUse& use : uses_) {
    if (uses_.size() < most_unasked ? use.has_passed()
                                    : false_on_driver_error([&] { return use.has_ended(*stream->context()); }))
      return use;
  }
  return uses_.emplace_back();
}

void StreamUses::add(const std::shared_ptr<StreamState>& stream) {
  if (!stream->is_owned() && false_on_driver_error([&] { return is_captured(*stream); })) return;
  const std::scoped_lock lock(mutex_);
  StreamUse& use = entry_for(stream);
  use = {.stream = stream, .ticket = stream->ticket(), .event = use.event, .is_open = true};
  if (stream->is_owned()) {
    use.kept = stream;
    return;
  }
  // The application may destroy its stream before the block is dropped.
  use.mark();
  if (stream->handle() == CU_STREAM_PER_THREAD) use.stream.reset();
}

bool StreamUses::close() noexcept {
  const std::scoped_lock lock(mutex_);
  for (StreamUse& use : uses_) {
    try {
      if (!use.has_passed()) use.mark();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the block stays in flight, and is queried again later.
    }
    use.kept.reset();
  }
  return std::ranges::none_of(uses_, &StreamUse::is_open);
}

bool StreamUses::have_ended(Context& context) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(uses_, [&](StreamUse& use) { return use.has_ended(context); });
}

void StreamUses::wait(Context& context) {
  constexpr std::string_view action = "wait for a copy of pinned memory";
  const std::scoped_lock lock(mutex_);
  for (StreamUse& use : uses_) {
    if (use.has_ended(context)) continue;
    if (use.is_marked) {
      const Context::CaptureSafeScope scope(context);
      context.check(context.cuda().cuEventSynchronize(use.event), action);
    } else if (use.stream.expired()) {
      context.synchronize(action);
    } else {
      fail(ErrorCode::bad_capture, "can't {}: its stream is being captured. Wait for the stream before the capture",
           action);
    }
    use.end();
  }
}

void StreamUses::destroy_events(const Driver& cuda) noexcept {
  for (const StreamUse& use : uses_) {
    if (use.event != nullptr) cuda.cuEventDestroy_v2(use.event);
  }
  uses_.clear();
}

}  // namespace cukload::detail
