#include <cukload/device.hpp>

#include "runtime/recording.hpp"
#include "runtime/stream_state.hpp"
#include "support/access.hpp"

namespace cukload {
namespace detail {

StreamState::StreamState(std::shared_ptr<Context> context, const StreamOptions& options)
    : context_(std::move(context)), is_owned_(true) {
  const Context::CaptureSafeScope scope(*context_);
  const unsigned flags = options.follows_default_stream ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
  context_->check(context_->cuda().cuStreamCreateWithPriority(&handle_, flags, options.priority), "create a stream");
}

StreamState::StreamState(std::shared_ptr<Context> context, CUstream handle)
    : context_(std::move(context)), handle_(handle), is_owned_(false) {}

StreamState::~StreamState() {
  if (is_owned_) context_->release_now([this] { context_->cuda().cuStreamDestroy_v2(handle_); });
}

void StreamState::synchronize() {
  const Context::CaptureSafeScope scope(*context_);
  const std::uint64_t wait = ++waits_begun_;
  context_->check(context_->cuda().cuStreamSynchronize(handle_), "wait for a stream");
  waits_ended_.store(wait);
}

bool StreamState::is_done() {
  const Context::CaptureSafeScope scope(*context_);
  const std::uint64_t wait = ++waits_begun_;
  const CUresult result = context_->cuda().cuStreamQuery(handle_);
  if (result == CUDA_ERROR_NOT_READY) return false;
  context_->check(result, "ask whether a stream is done");
  waits_ended_.store(wait);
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

bool Stream::is_done() const { return state_->is_done(); }
void Stream::synchronize() const { state_->synchronize(); }

}  // namespace cukload
