#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

namespace cukload::detail {

/// Keeps a context's graph recordings from overlapping with waits for the whole context. Such a wait would invalidate
/// every capture.
class RecordingGate {
public:
  /// Held by a thread from before it begins a capture until after the capture has ended.
  class Recording {
  public:
    /// Blocks until no `Wait` is under way.
    explicit Recording(RecordingGate& gate);
    Recording(const Recording&) = delete;
    Recording(Recording&&) = delete;
    Recording& operator=(const Recording&) = delete;
    Recording& operator=(Recording&&) = delete;
    ~Recording();

  private:
    RecordingGate& gate_;
  };

  /// Held around a call that waits for the whole context.
  class Wait {
  public:
    /// Throws `bad_capture`, "can't <action>", if this thread is recording. Never blocks for another thread's
    /// recording, which might itself be waiting for this thread.
    Wait(RecordingGate& gate, std::string_view action);
    Wait(const Wait&) = delete;
    Wait(Wait&&) = delete;
    Wait& operator=(const Wait&) = delete;
    Wait& operator=(Wait&&) = delete;
    ~Wait() {
      if (is_alone_) gate_.end_wait();
    }

    /// True if no recording is under way, in which case none can begin until this `Wait` ends. Otherwise only
    /// capture-safe calls may be made.
    [[nodiscard]] bool is_alone() const noexcept { return is_alone_; }

  private:
    RecordingGate& gate_;
    bool is_alone_ = false;
  };

  /// Whether any thread is recording. Takes no lock.
  [[nodiscard]] bool any() const noexcept { return count_.load(std::memory_order_relaxed) != 0; }
  [[nodiscard]] bool is_this_thread_recording() const;

  /// Runs `work` as if under a `Wait`, unless a graph is being recorded. Returns whether it ran. `work` must not throw.
  [[nodiscard]] bool unless_recording(const std::function<void()>& work);

private:
  void end_wait() noexcept;

  std::atomic<std::size_t> count_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::thread::id> recorders_;
  int waits_ = 0;
};

}  // namespace cukload::detail
