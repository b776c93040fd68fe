#pragma once

#include <cukload/costs.hpp>
#include <cukload/device_info.hpp>

#include "runtime/driver.hpp"
#include "runtime/graph/recording_gate.hpp"
#include "runtime/launch/launch_gate.hpp"
#include "runtime/launch/launch_log.hpp"
#include "runtime/memory/memory_owners.hpp"
#include "runtime/reclaim/context_fence.hpp"
#include "runtime/reclaim/reclaimer.hpp"
#include "support/phase_timer.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace cukload::detail {

class ContextMemory;

/// Which of the context-wide first-launch costs have been paid by a warm-up.
struct WarmUpState {
  std::mutex mutex{};  ///< Held throughout a warm-up, so that no warm-up lowers a limit that another has raised.
  bool printf_buffer = false;
  bool heap = false;
};

/// cukload's state for one `CUcontext`. Every `Device` on the context shares this state, including the record of the
/// first fault.
class Context {
public:
  [[nodiscard]] static std::shared_ptr<Context> primary(int ordinal);
  [[nodiscard]] static std::shared_ptr<Context> borrow(CUcontext handle);

  explicit Context(CUcontext handle);
  Context(const Context&) = delete;
  Context(Context&&) = delete;
  Context& operator=(const Context&) = delete;
  Context& operator=(Context&&) = delete;
  ~Context();

  /// Makes the context current on this thread, and restores the previous context on destruction.
  class Scope {
  public:
    explicit Scope(Context& context) : cuda_(context.cuda_) {
      refuse_forked_child();
      CUcontext current = nullptr;
      context.check(cuda_.cuCtxGetCurrent(&current), "read the current context");
      if (current == context.handle_) return;
      context.check(cuda_.cuCtxPushCurrent_v2(context.handle_), "make the context current");
      pushed_ = true;
    }
    Scope(const Scope&) = delete;
    Scope(Scope&&) = delete;
    Scope& operator=(const Scope&) = delete;
    Scope& operator=(Scope&&) = delete;
    ~Scope() {
      CUcontext popped = nullptr;
      if (pushed_) cuda_.cuCtxPopCurrent_v2(&popped);
    }

  private:
    const Driver& cuda_;
    bool pushed_ = false;
  };

  /// A `Scope` in which this thread may also allocate, free and load while any stream is being captured. Otherwise the
  /// driver would refuse those calls, and invalidate the application's capture.
  class CaptureSafeScope {
  public:
    explicit CaptureSafeScope(Context& context) : scope_(context), cuda_(context.cuda_) {
      context.check(cuda_.cuThreadExchangeStreamCaptureMode(&mode_), "set the thread's capture mode");
    }
    CaptureSafeScope(const CaptureSafeScope&) = delete;
    CaptureSafeScope(CaptureSafeScope&&) = delete;
    CaptureSafeScope& operator=(const CaptureSafeScope&) = delete;
    CaptureSafeScope& operator=(CaptureSafeScope&&) = delete;
    ~CaptureSafeScope() {
      // Retry after a failure. Unlike popping a context, setting the mode twice is harmless.
      CUstreamCaptureMode mode = mode_;
      if (cuda_.cuThreadExchangeStreamCaptureMode(&mode) != CUDA_SUCCESS)
        cuda_.cuThreadExchangeStreamCaptureMode(&mode_);
    }

  private:
    Scope scope_;
    const Driver& cuda_;
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  };

  [[nodiscard]] const Driver& cuda() const noexcept { return cuda_; }
  [[nodiscard]] CUcontext handle() const noexcept { return handle_; }
  [[nodiscard]] const DeviceInfo& info() const noexcept { return info_; }
  /// An attribute of the context's GPU that `info` lacks. `action` describes the query in an error message.
  [[nodiscard]] int device_attribute(CUdevice_attribute attribute, std::string_view action);

  /// The costs of starting the driver and creating the context.
  [[nodiscard]] Costs costs() const;
  /// The costs of the first allocation, the first upload, the first wait after a launch and the first download.
  [[nodiscard]] Costs first_uses() const;
  void record_first(const Cost& cost);
  /// Runs `work`, and records its time if this is the phase's first use. Later uses read no clock and take no lock.
  template <class Work>
  void timing_first(Phase phase, const Work& work) {
    if ((first_phases_.load(std::memory_order_relaxed) & bit_of(phase)) != 0) {
      work();
      return;
    }
    const PhaseTimer timer(phase);
    work();
    record_first(timer.stop());
  }
  /// Like `timing_first`, for a wait. A wait before any launch doesn't count as the first.
  template <class Wait>
  void timing_first_wait(const Wait& wait) {
    if (launch_log_.is_empty()) {
      wait();
    } else {
      timing_first(Phase::first_wait, wait);
    }
  }
  [[nodiscard]] LaunchLog& launch_log() noexcept { return launch_log_; }
  [[nodiscard]] MemoryOwners& owners() noexcept { return owners_; }
  [[nodiscard]] ContextMemory& memory() noexcept { return *memory_; }
  [[nodiscard]] RecordingGate& recordings() noexcept { return recordings_; }
  [[nodiscard]] LaunchGate& launch_gate() noexcept { return launch_gate_; }
  [[nodiscard]] ContextFence& fence() noexcept { return fence_; }
  [[nodiscard]] Reclaimer& reclaimer() noexcept { return *reclaimer_; }
  [[nodiscard]] WarmUpState& warmed_up() noexcept { return warmed_up_; }

  /// Like `Driver::fail`, but the message for a fault names the kernel, and later errors cite the first fault.
  [[noreturn]] void fail(CUresult result, std::string_view action, std::string_view advice = {});

  void check(CUresult result, std::string_view action) {
    if (result != CUDA_SUCCESS) [[unlikely]]
      fail(result, action);
  }

  /// The first fault's result, or `CUDA_SUCCESS`.
  [[nodiscard]] CUresult fault() const noexcept { return fault_.load(std::memory_order_relaxed); }

  /// Waits for all queued work, and releases what was dropped before. `action` describes the wait in an error message.
  /// Other threads' recordings stay valid. Throws `bad_capture` if this thread is recording.
  void synchronize(std::string_view action);
  /// Like the overload above, for a caller that holds a `CaptureSafeScope` and needs `gate` after the wait.
  void synchronize(std::string_view action, const RecordingGate::Wait& gate);

  /// For destructors: calls `free` in a `CaptureSafeScope` after all queued work has ended. Errors are ignored, as
  /// after the driver has shut down, but a kernel's fault is kept for the next call to report.
  void release(const std::function<void()>& free) noexcept;

  /// Like `release`, for cuMemFree, cuMemFreeHost and cuModuleUnload, which wait for queued work themselves.
  void release_by_driver(const std::function<CUresult()>& free) noexcept;

  /// Like `release`, but calls `free` at once. Use it for streams and events, which the driver keeps until their work
  /// ends.
  void release_now(const std::function<void()>& free) noexcept;

private:
  [[nodiscard]] static constexpr unsigned bit_of(Phase phase) noexcept { return 1U << static_cast<unsigned>(phase); }
  [[nodiscard]] std::string describe_fault(CUresult result) const;

  const Driver& cuda_;
  CUcontext handle_;
  std::atomic<CUresult> fault_ = CUDA_SUCCESS;
  RecordingGate recordings_;
  LaunchGate launch_gate_;
  LaunchLog launch_log_;
  MemoryOwners owners_;
  std::unique_ptr<ContextMemory> memory_;
  ContextFence fence_{*this};
  std::unique_ptr<Reclaimer> reclaimer_;
  WarmUpState warmed_up_;
  std::atomic<unsigned> first_phases_ = 0;  // A bit for each phase in `first_uses_`.
  CUdevice device_ = 0;
  DeviceInfo info_;
  std::string fault_before_;  // The process's fault, if any, from before this context was created.

  mutable std::mutex mutex_;  // Guards the rest.
  bool holds_primary_ = false;
  Costs costs_;
  Costs first_uses_;
  std::string first_fault_;
};

}  // namespace cukload::detail
