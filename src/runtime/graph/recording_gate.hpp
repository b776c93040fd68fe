#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

namespace cukload::detail {

/// Keeps a context's recordings apart from waits for the whole context, each of which would spoil them all.
class RecordingGate {
public:
  /// Held by a thread from before it begins a capture until after it has ended it.
  class Recording {
  public:
    /// Waits for the `Wait`s under way.
    explicit Recording(RecordingGate& gate);
    Recording(const Recording&) = delete;
    Recording(Recording&&) = delete;
    Recording& operator=(const Recording&) = delete;
    Recording& operator=(Recording&&) = delete;
    /// The last one does what was put off.
    ~Recording();

  private:
    RecordingGate& gate_;
  };

  /// Held around a call that waits for the whole context.
  class Wait {
  public:
    /// Inside one of this thread's recordings, throws `bad_capture`: "can't <action>". It never waits for another
    /// thread's, which might be waiting for this thread.
    Wait(RecordingGate& gate, std::string_view action);
    Wait(const Wait&) = delete;
    Wait(Wait&&) = delete;
    Wait& operator=(const Wait&) = delete;
    Wait& operator=(Wait&&) = delete;
    ~Wait() {
      if (is_alone_) gate_.end_wait();
    }

    /// True if no recording is under way, and then none begins. Otherwise only capture-safe calls may be made.
    [[nodiscard]] bool is_alone() const noexcept { return is_alone_; }

  private:
    RecordingGate& gate_;
    bool is_alone_ = false;
  };

  /// Whether any thread is recording. It takes no lock.
  [[nodiscard]] bool any() const noexcept { return count_.load(std::memory_order_relaxed) != 0; }
  [[nodiscard]] bool is_this_thread_recording() const;

  /// Does `work`, which may not throw, as under a `Wait`: now if nothing is being recorded, and else as soon as
  /// that is so. It never waits for a recording.
  void outside_recordings(std::function<void()> work);

private:
  void end_wait() noexcept;

  std::atomic<std::size_t> count_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::thread::id> recorders_;
  int waits_ = 0;
  std::vector<std::function<void()>> deferred_;
};

}  // namespace cukload::detail
