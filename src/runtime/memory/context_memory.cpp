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
}

CUstream ContextMemory::private_stream() {
  const std::scoped_lock lock(mutex_);
  if (private_stream_ == nullptr) {
    context_.check(context_.cuda().cuStreamCreateWithPriority(&private_stream_, CU_STREAM_NON_BLOCKING, 0),
                   "create a stream for copies");
  }
  return private_stream_;
}

bool ContextMemory::free_in_order(CUstream stream, DeviceAddress address) noexcept {
  bool is_freed = false;
  const auto free = [&] {
    is_freed =
        takes_uncaptured_work(context_, stream) && context_.cuda().cuMemFreeAsync(address, stream) == CUDA_SUCCESS;
  };
  return context_.recordings().unless_recording([&] { context_.release_now(std::ref(free)); }) && is_freed;
}

}  // namespace cukload::detail
