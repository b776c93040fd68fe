#include "runtime/recording.hpp"

namespace cukload::detail {

void note_recorded_launch(KernelState& /*kernel*/, const LaunchConfig& /*shape*/,
                          std::span<const Argument> /*arguments*/, const void* const* /*pointers*/) {}

bool keep_if_recording(Context& /*context*/, CUstream /*stream*/, const std::shared_ptr<const void>& /*owner*/) {
  return false;
}

bool is_capturing(Context& context, CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  context.check(context.cuda().cuStreamIsCapturing(stream, &status), "ask whether a stream is being captured");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace cukload::detail
