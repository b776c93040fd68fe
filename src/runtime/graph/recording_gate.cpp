#include "runtime/graph/recording_gate.hpp"

#include "runtime/driver.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <utility>

namespace cukload::detail {

RecordingGate::Recording::Recording(RecordingGate& gate) : gate_(gate) {
  refuse_forked_child();
  std::unique_lock lock(gate_.mutex_);
  gate_.recorders_.push_back(std::this_thread::get_id());
  gate_.count_.store(gate_.recorders_.size(), std::memory_order_relaxed);
  // No new wait can hold the gate from here on, so a series of waits can't starve this recording.
  gate_.changed_.wait(lock, [this] { return gate_.waits_ == 0; });
}

RecordingGate::Recording::~Recording() {
  if (is_forked_child()) return;
  const std::scoped_lock lock(gate_.mutex_);
  gate_.recorders_.erase(std::ranges::find(gate_.recorders_, std::this_thread::get_id()));
  gate_.count_.store(gate_.recorders_.size(), std::memory_order_relaxed);
}

RecordingGate::Wait::Wait(RecordingGate& gate, std::string_view action) : gate_(gate) {
  const std::scoped_lock lock(gate_.mutex_);
  is_alone_ = gate_.recorders_.empty();
  if (is_alone_) {
    ++gate_.waits_;
  } else if (std::ranges::count(gate_.recorders_, std::this_thread::get_id()) != 0) {
    fail(ErrorCode::bad_capture,
         "can't {} while recording a graph: that waits for the GPU, and recorded work doesn't run yet. "
         "Do it before or after the recording, or record a copy with Stream::upload or Stream::download",
         action);
  }
}

bool RecordingGate::is_this_thread_recording() const {
  if (!any()) return false;
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(recorders_, std::this_thread::get_id()) != 0;
}

bool RecordingGate::unless_recording(const std::function<void()>& work) {
  {
    const std::scoped_lock lock(mutex_);
    if (!recorders_.empty()) return false;
    ++waits_;
  }
  work();
  end_wait();
  return true;
}

void RecordingGate::end_wait() noexcept {
  const std::scoped_lock lock(mutex_);
  if (--waits_ == 0) changed_.notify_all();
}

}  // namespace cukload::detail
