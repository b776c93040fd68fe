#include "python/placement.hpp"

#include <cukload/stream.hpp>

#include "runtime/driver.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <utility>

namespace cukload::python {
namespace {

thread_local const TimedStream* timed_stream = nullptr;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

TimedStream::TimedStream(int device, StreamView stream) noexcept
    : device_(device), stream_(stream.native()), outer_(std::exchange(timed_stream, this)) {}

TimedStream::~TimedStream() { timed_stream = outer_; }

void CallPlacement::use_stream(CUstream_st* stream, bool is_followed) {
  if (stream == CU_STREAM_LEGACY) stream = nullptr;
  // A caller who names the stream orders the frameworks' streams too.
  if (is_followed && is_stream_given_) return;
  if (is_followed && !stream_) stream_ = stream;
  if (stream != stream_ && std::ranges::count(other_streams_, stream) == 0) other_streams_.push_back(stream);
}

void CallPlacement::add(ArrayView& array) {
  // Another array of the same framework on the same device changes nothing.
  if (array.exchange == nullptr || array.exchange != last_asked_ || array.device != device_) add_other(array);
}

void CallPlacement::add_other(ArrayView& array) {
  if (array.device && device_ && array.device != device_) {
    detail::fail(ErrorCode::bad_argument,
                 "the array is on device {0}, but the launch is on device {1}; move it there, as with .to('cuda:{1}')",
                 *array.device, *device_);
  }
  if (array.device) device_ = array.device;
  if (array.exchange != nullptr && array.device && std::exchange(last_asked_, array.exchange) != array.exchange) {
    void* stream = nullptr;
    if (array.exchange->current_stream(DlpackPlace::cuda, *array.device, &stream) != 0) throw nb::python_error();
    use_stream(static_cast<CUstream_st*>(stream), true);
  }
  if (array.stream) use_stream(*array.stream, array.follows_stream);
  must_finish_ = must_finish_ || !array.follows_stream;
  if (array.owner.is_valid()) owners_.push_back(std::move(array.owner));
}

void CallPlacement::settle() {
  if (const TimedStream* timed = timed_stream) {
    if (device_.value_or(timed->device_) != timed->device_) {
      detail::fail(ErrorCode::bad_option, "the launch is on device {0}, but device {1} is being timed; pass device={0}",
                   device(), timed->device_);
    }
    device_ = timed->device_;
    stream_ = timed->stream_;
    must_finish_ = false;
    other_streams_.clear();
    return;
  }
  if (!device_) device_ = nb::cast<int>(conversion().attr("current_device")());
  if (!stream_) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    stream_ = reinterpret_cast<CUstream_st*>(nb::cast<std::uintptr_t>(conversion().attr("current_stream")(*device_)));
  }
  std::erase(other_streams_, *stream_);
}

void CallPlacement::wait_before() const {
  for (CUstream_st* other : other_streams_) Stream::borrow(device_at(device()), other).synchronize();
}

void CallPlacement::wait_after() const {
  if (must_finish_ || !other_streams_.empty()) Stream::borrow(device_at(device()), stream()).synchronize();
}

}  // namespace cukload::python
