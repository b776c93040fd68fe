#include "runtime/memory/context_memory.hpp"

#include "runtime/stream_state.hpp"

namespace cukload::detail {
namespace {

/// Whether work queued on `stream` runs, instead of being captured. For the default stream, the query fails while a
/// stream that synchronises with it is being captured.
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
    // The driver doesn't signal the end of the application's capture, so a later allocation frees the buffer.
    const std::scoped_lock lock(mutex_);
    deferred_.push_back({.stream = stream->handle(), .address = address});
    has_deferred_ = true;
  };
  try {
    if (!stream->is_owned() && context_.recordings().any()) {
      // The free is deferred until the recordings end, and by then the application may have destroyed its stream.
      free_after_all_work(address);
    } else {
      context_.recordings().outside_recordings([this, free] { context_.release_now(free); });
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): out of memory, so the buffer stays allocated.
  }
}

void ContextMemory::free_deferred(const std::shared_ptr<StreamState>& stream) {
  // A deferred free on the per-thread stream may belong to another thread's stream.
  if (!has_deferred_ || stream->handle() == CU_STREAM_PER_THREAD) return;
  const std::scoped_lock lock(mutex_);
  std::erase_if(deferred_, [&](const DeferredFree& left) {
    return left.stream == stream->handle() && context_.cuda().cuMemFreeAsync(left.address, left.stream) == CUDA_SUCCESS;
  });
  has_deferred_ = !deferred_.empty();
}

}  // namespace cukload::detail
