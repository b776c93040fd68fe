#include "runtime/memory/context_memory.hpp"

#include "runtime/stream_state.hpp"

namespace cukload::detail {
namespace {

/// The default stream is never captured, but the question fails while a stream that follows it is.
bool takes_uncaptured_work(Context& context, CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return context.cuda().cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS && status == CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace

ContextMemory::ContextMemory(Context& context) noexcept
    : context_(context), pool_(context, PinnedPoolOptions{}.max_bytes), stager_(context, pool_) {}

ContextMemory::~ContextMemory() {
  if (private_stream_ != nullptr) context_.release_now([this] { context_.cuda().cuStreamDestroy_v2(private_stream_); });
  for (const DeferredFree& left : deferred_) free_after_all_work(left.address);
}

void ContextMemory::free_after_all_work(DeviceAddress address) noexcept {
  // For memory from the driver's pool, cuMemFree itself waits for nothing.
  context_.release([&cuda = context_.cuda(), address] { cuda.cuMemFree_v2(address); });
}

CUstream ContextMemory::private_stream() {
  const std::scoped_lock lock(mutex_);
  if (private_stream_ == nullptr) {
    context_.check(context_.cuda().cuStreamCreateWithPriority(&private_stream_, CU_STREAM_NON_BLOCKING, 0),
                   "create a stream for copies");
  }
  return private_stream_;
}

void ContextMemory::free_in_order(const std::shared_ptr<StreamState>& stream, DeviceAddress address) noexcept {
  const auto free = [this, stream, address] {
    if (takes_uncaptured_work(context_, stream->handle())) {
      context_.cuda().cuMemFreeAsync(address, stream->handle());
      return;
    }
    // Nothing tells when a capture of the application's ends.
    const std::scoped_lock lock(mutex_);
    deferred_.push_back({.stream = stream->handle(), .address = address});
    has_deferred_ = true;
  };
  try {
    if (!stream->is_owned() && context_.recordings().any()) {
      // This is put off, and by then the application may have destroyed its stream.
      free_after_all_work(address);
    } else {
      context_.recordings().outside_recordings([this, free] { context_.release_now(free); });
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): with no memory to put it off, it stays allocated.
  }
}

void ContextMemory::free_deferred(const std::shared_ptr<StreamState>& stream) {
  // What was left on the per-thread stream may be another thread's.
  if (!has_deferred_ || stream->handle() == CU_STREAM_PER_THREAD) return;
  const std::scoped_lock lock(mutex_);
  std::erase_if(deferred_, [&](const DeferredFree& left) {
    return left.stream == stream->handle() && context_.cuda().cuMemFreeAsync(left.address, left.stream) == CUDA_SUCCESS;
  });
  has_deferred_ = !deferred_.empty();
}

}  // namespace cukload::detail
