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
    /// Waits for other threads' recordings. Inside one of this thread's, throws `bad_capture`: "can't <action>".
    Wait(RecordingGate& gate, std::string_view action);
    Wait(const Wait&) = delete;
    Wait(Wait&&) = delete;
    Wait& operator=(const Wait&) = delete;
    Wait& operator=(Wait&&) = delete;
    ~Wait() { gate_.end_wait(); }

  private:
    RecordingGate& gate_;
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
  int held_up_ = 0;           // Waits that a recording keeps from beginning.
  std::size_t openings_ = 0;  // How often the last recording has ended.
  std::vector<std::function<void()>> put_off_;
};

}  // namespace cukload::detail
