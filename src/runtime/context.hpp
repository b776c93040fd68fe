#pragma once

#include <cukload/costs.hpp>
#include <cukload/device_info.hpp>

#include "runtime/driver.hpp"
#include "runtime/graph/recording_gate.hpp"
#include "runtime/launch/launch_log.hpp"
#include "runtime/memory/memory_owners.hpp"
#include "support/phase_timer.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace cukload::detail {

class ContextMemory;

/// Which of a context's shared costs a warm-up has paid.
struct WarmUpState {
  std::mutex mutex{};  ///< Held throughout a warm-up, so that none undoes a limit that another has raised.
  bool printf_buffer = false;
  bool heap = false;
};

/// cukload's state for one `CUcontext`. Every `Device` on that context shares it, and so its first fault.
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

  /// Makes the context current on this thread, and then puts back what was.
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

  /// A `Scope` in which this thread may also allocate, free and load while any stream is being captured.
  /// Otherwise the driver would refuse those calls, and spoil a capture of the application's.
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
      // Unlike a pop, setting the same mode twice does no harm.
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

  /// What it took to get the context.
  [[nodiscard]] Costs costs() const;
  /// The first allocation, upload, wait after a launch and download. Later ones aren't kept.
  [[nodiscard]] Costs first_uses() const;
  void record_first(const Cost& cost);
  /// Does `work`, and times it if it is the first of its phase. Later ones read no clock and take no lock.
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
  /// The same for a wait, which counts as the first only once there has been a launch.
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
  [[nodiscard]] WarmUpState& warmed_up() noexcept { return warmed_up_; }

  /// As `Driver::fail`, but a fault names its kernel, and later ones cite the first.
  [[noreturn]] void fail(CUresult result, std::string_view action, std::string_view advice = {});

  void check(CUresult result, std::string_view action) {
    if (result != CUDA_SUCCESS) [[unlikely]]
      fail(result, action);
  }

  /// The first fault's result, or `CUDA_SUCCESS`.
  [[nodiscard]] CUresult fault() const noexcept { return fault_.load(std::memory_order_relaxed); }

  /// Waits for all queued work. `action` is what the wait is for. It spoils no recording of another thread's, and
  /// throws `bad_capture` inside one of this thread's.
  void synchronize(std::string_view action);
  /// The same for a caller that has a `CaptureSafeScope`, and goes on using `gate` after the wait.
  void synchronize(std::string_view action, const RecordingGate::Wait& gate);

  /// Calls `free` in a `CaptureSafeScope` once all queued work has ended. While a graph is being recorded
  /// that is put off, so `free` must own what it captures. For destructors: a failure, as after the driver
  /// has shut down, is dropped, but a fault is kept for the next call to report.
  void release(std::function<void()> free) noexcept;

  /// The same for cuMemFree, cuMemFreeHost and cuModuleUnload, which wait for queued work themselves.
  void release_by_driver(std::function<CUresult()> free) noexcept;

  /// The same without the wait, for what the driver itself keeps until its work ends: a stream, an event.
  void release_now(const std::function<void()>& free) noexcept;

private:
  [[nodiscard]] static constexpr unsigned bit_of(Phase phase) noexcept { return 1U << static_cast<unsigned>(phase); }
  [[nodiscard]] CUresult wait_beside_captures() const noexcept;
  [[nodiscard]] std::string describe_fault(CUresult result) const;

  const Driver& cuda_;
  CUcontext handle_;
  std::atomic<CUresult> fault_ = CUDA_SUCCESS;
  RecordingGate recordings_;
  LaunchLog launch_log_;
  MemoryOwners owners_;
  std::unique_ptr<ContextMemory> memory_;
  WarmUpState warmed_up_;
  std::atomic<unsigned> first_phases_ = 0;  // Those in `first_uses_`, a bit each.
  CUdevice device_ = 0;
  DeviceInfo info_;
  std::string fault_before_;  // The process's fault, if it had one when this context was made.

  mutable std::mutex mutex_;  // Guards the rest.
  bool holds_primary_ = false;
  Costs costs_;
  Costs first_uses_;
  std::string first_fault_;
};

}  // namespace cukload::detail
