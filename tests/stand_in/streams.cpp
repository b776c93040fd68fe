// Streams: the order of their work, waits for it, and holds.

#include "stand_in/state.hpp"

#include <algorithm>
#include <cstdio>

namespace cukload::stand_in {
namespace {

constexpr std::chrono::seconds longest_hold{20};

CUstream plain_handle(CUstream stream) { return stream == CU_STREAM_LEGACY ? nullptr : stream; }

Queue& add_queue(State& driver, CUstream handle, CUctx_st& context) {
  Queue& queue = *driver.queues.emplace_back(std::make_shared<Queue>());
  queue.handle = handle;
  queue.context = &context;
  return queue;
}

/// Null for a stream that has been destroyed. One that cuStreamCreate didn't make is in every context.
Queue* find_queue(State& driver, CUstream handle, CUctx_st& context) {
  for (const auto& queue : driver.queues) {
    if (queue->handle != handle || queue->is_destroyed) continue;
    if (queue->is_created || queue->context == &context) return queue.get();
  }
  if (reinterpret_cast<std::uintptr_t>(handle) >= first_handle) return nullptr;
  Queue& queue = add_queue(driver, handle, context);
  queue.is_blocking = handle == CU_STREAM_PER_THREAD;
  return &queue;
}

/// What work on `queue` waits for because of the default stream.
std::vector<Mark> implicit_waits(State& driver, const Queue& queue) {
  std::vector<Mark> marks;
  for (const auto& other : driver.queues) {
    const bool follows = queue.handle == nullptr ? other->is_blocking : queue.is_blocking && other->handle == nullptr;
    if (follows && other->context == queue.context && !other->pending.empty()) marks.push_back(other->end());
  }
  return marks;
}

bool is_still_there(const State& driver, Range range, const CUctx_st& context) {
  return driver.bytes_at(range.start, range.size, context) != nullptr ||
         driver.pinned_at(range.start) != driver.pinned.end();
}

void run_next(State& driver, Queue& queue) {
  const Work work = std::move(queue.pending.front());
  queue.pending.pop_front();
  ++queue.done;
  if (work.launch) run_launch(driver, *work.launch);
  if (!std::ranges::all_of(work.memory, [&](Range range) { return is_still_there(driver, range, *queue.context); })) {
    driver.misuse(CUDA_SUCCESS, "a queued copy's memory was freed before it ran");
  } else if (work.run) {
    work.run();
  }
}

/// The marks that a wait for, or a query of, a stream covers.
CUresult marks_to_await(State& driver, Queue& queue, std::vector<Mark>& marks) {
  if (queue.capture) return queue.capture->spoil(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  if (const CUresult refusal = refuse_implicit_wait(driver, queue); refusal != CUDA_SUCCESS) return refusal;
  if (queue.handle == nullptr) marks = implicit_waits(driver, queue);
  marks.push_back(queue.end());
  return refuse_unsafe_call(driver);
}

}  // namespace

Queue* find_any_queue(State& driver, CUstream stream, CUctx_st& context) {
  return find_queue(driver, plain_handle(stream), context);
}

CUresult call_on_stream(std::string_view name, CUstream stream, const std::function<CUresult(State&, Queue&)>& body) {
  return call_in_context(name, [&](State& driver, CUctx_st& context) {
    Queue* queue = find_any_queue(driver, stream, context);
    if (queue != nullptr && queue->context == &context) return body(driver, *queue);
    return driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live stream of this context");
  });
}

CUresult submit(State& driver, Queue& queue, Work work) {
  if (queue.capture) return capture_work(driver, queue, std::move(work));
  if (const CUresult refusal = refuse_implicit_wait(driver, queue); refusal != CUDA_SUCCESS) return refusal;
  for (Mark& mark : implicit_waits(driver, queue)) work.after.push_back(std::move(mark));
  if (work.launch) begin_launch(driver, *work.launch);
  queue.pending.push_back(std::move(work));
  if (driver.eager) run_to(driver, queue.end());
  return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(misc-no-recursion): work waits only for earlier work.
bool run_to(State& driver, const Mark& mark) {
  if (!mark.queue) return true;
  Queue& queue = *mark.queue;
  while (queue.done < mark.position && !queue.pending.empty()) {
    if (driver.held.contains(queue.handle)) return false;
    for (const Mark& earlier : queue.pending.front().after) {
      if (!run_to(driver, earlier)) return false;
    }
    run_next(driver, queue);
  }
  return true;
}

void run_what_can(State& driver, const CUctx_st* context) {
  for (const auto& queue : driver.queues) {
    if (context == nullptr || queue->context == context) run_to(driver, queue->end());
  }
  driver.queues.remove_if([](const auto& queue) { return queue->is_destroyed && queue->pending.empty(); });
}

void wait_for(State& driver, const Mark& mark) {
  ++driver.blocked_threads;
  if (!driver.released.wait_for(driver.mutex, longest_hold, [&] { return run_to(driver, mark); })) {
    driver.misuse(CUDA_SUCCESS, "it waited for a stream that was never released");
    driver.held.clear();
    run_to(driver, mark);
  }
  --driver.blocked_threads;
}

CUresult end_wait(State& driver, CUctx_st& context) {
  if (!context.has_unreported_kernel) return context.fault;
  context.has_unreported_kernel = false;
  std::fputs(context.unprinted.c_str(), stdout);
  context.unprinted.clear();
  if (context.fault == CUDA_SUCCESS) context.fault = driver.effects.fault;
  if (const std::chrono::seconds time(driver.effects.wait_seconds); time.count() > 0) {
    driver.released.wait_for(driver.mutex, time, [] { return false; });
  }
  return context.fault;
}

CUresult wait_for_context(State& driver, CUctx_st& context) {
  std::vector<Mark> marks;
  for (const auto& queue : driver.queues) {
    if (queue->context == &context) marks.push_back(queue->end());
  }
  for (const Mark& mark : marks) wait_for(driver, mark);
  return end_wait(driver, context);
}

void State::require_unused(Range range) {
  const auto uses_it = [&](const Work& work) {
    return std::ranges::any_of(work.memory, [&](Range used) { return used.overlaps(range); });
  };
  if (std::ranges::any_of(queues, [&](const auto& queue) { return std::ranges::any_of(queue->pending, uses_it); })) {
    misuse(CUDA_SUCCESS, "a queued copy still uses this memory");
  }
}

void set_eager(bool on) {
  const Lock lock;
  state().eager = on;
}

void hold(CUstream_st* stream) {
  const Lock lock;
  state().held.insert(plain_handle(stream));
}

void release(CUstream_st* stream) {
  const Lock lock;
  State& driver = state();
  driver.held.erase(plain_handle(stream));
  for (const auto& queue : driver.queues) {
    if (driver.eager || queue->handle == plain_handle(stream)) run_to(driver, queue->end());
  }
  driver.released.notify_all();
}

std::size_t blocked_threads() {
  const Lock lock;
  return state().blocked_threads;
}

std::size_t queued(CUstream_st* stream) {
  const Lock lock;
  std::size_t count = 0;
  for (const auto& queue : state().queues) count += queue->handle == plain_handle(stream) ? queue->pending.size() : 0;
  return count;
}

}  // namespace cukload::stand_in

using namespace cukload::stand_in;

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return call_in_context("cuStreamCreateWithPriority", [&](State& driver, CUctx_st& context) {
    Queue& queue = add_queue(driver, driver.new_handle<CUstream>(), context);
    queue.is_created = true;
    queue.is_blocking = (flags & CU_STREAM_NON_BLOCKING) == 0;
    queue.priority = std::clamp(priority, limit::highest_priority, 0);
    return give(stream, queue.handle);
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) { return cuStreamCreateWithPriority(stream, flags, 0); }

CUresult cuStreamDestroy(CUstream stream) {
  return call_on_stream("cuStreamDestroy", stream, [](State& driver, Queue& queue) {
    if (!queue.is_created) return driver.misuse(CUDA_ERROR_INVALID_HANDLE, "cuStreamCreate didn't make it");
    if (queue.capture && queue.capture->origin == &queue)
      return driver.misuse(CUDA_ERROR_ILLEGAL_STATE, "its capture hasn't ended");
    queue.is_destroyed = true;
    driver.queues.remove_if([](const auto& known) { return known->is_destroyed && known->pending.empty(); });
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return call_on_stream("cuStreamGetPriority", stream,
                        [&](State&, Queue& queue) { return give(priority, queue.priority); });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return call_on_stream("cuStreamGetFlags", stream, [&](State&, Queue& queue) {
    return give(flags, queue.is_blocking || queue.handle == nullptr ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
  });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* owner) {
  return call_in_context("cuStreamGetCtx", [&](State& driver, CUctx_st& context) {
    const Queue* queue = find_any_queue(driver, stream, context);
    return queue != nullptr ? give(owner, queue->context)
                            : driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live stream");
  });
}

CUresult cuStreamQuery(CUstream stream) {
  return call_on_stream("cuStreamQuery", stream, [](State& driver, Queue& queue) {
    std::vector<Mark> marks;
    if (const CUresult refusal = marks_to_await(driver, queue, marks); refusal != CUDA_SUCCESS) return refusal;
    const bool done = std::ranges::all_of(marks, [&](const Mark& mark) { return run_to(driver, mark); });
    return done ? end_wait(driver, *queue.context) : CUDA_ERROR_NOT_READY;
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call_on_stream("cuStreamSynchronize", stream, [](State& driver, Queue& queue) {
    std::vector<Mark> marks;
    if (const CUresult refusal = marks_to_await(driver, queue, marks); refusal != CUDA_SUCCESS) return refusal;
    for (const Mark& mark : marks) wait_for(driver, mark);
    return end_wait(driver, *queue.context);
  });
}

CUresult cuCtxSynchronize() {
  return call_in_context("cuCtxSynchronize", [](State& driver, CUctx_st& context) {
    CUresult refusal = CUDA_SUCCESS;
    for (const auto& capture : driver.captures) {
      if (capture->context == &context) refusal = capture->spoil(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    if (refusal != CUDA_SUCCESS) return refusal;
    return wait_for_context(driver, context);
  });
}
