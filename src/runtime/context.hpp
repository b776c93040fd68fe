#pragma once

#include <cukload/costs.hpp>
#include <cukload/device_info.hpp>

#include "runtime/driver.hpp"
#include "runtime/launch_log.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace cukload::detail {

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

  [[nodiscard]] const Driver& cuda() const noexcept { return cuda_; }
  [[nodiscard]] CUcontext handle() const noexcept { return handle_; }
  [[nodiscard]] const DeviceInfo& info() const noexcept { return info_; }
  /// What it took to get the context.
  [[nodiscard]] Costs costs() const;
  /// The first allocation, upload, wait after a launch and download. Later ones aren't kept.
  [[nodiscard]] Costs first_uses() const;
  void record_first(const Cost& cost);
  [[nodiscard]] LaunchLog& launch_log() noexcept { return launch_log_; }

  /// As `Driver::fail`, but a fault names its kernel, and later ones cite the first.
  [[noreturn]] void fail(CUresult result, std::string_view action, std::string_view advice = {});

  void check(CUresult result, std::string_view action) {
    if (result != CUDA_SUCCESS) [[unlikely]]
      fail(result, action);
  }

  /// The first fault's result, or `CUDA_SUCCESS`.
  [[nodiscard]] CUresult fault() const noexcept { return fault_.load(std::memory_order_relaxed); }

  /// Waits for all queued work. `action` is what the wait is for.
  void synchronize(std::string_view action);

  /// Waits for all queued work, then calls `free` with the context current. For destructors: a failure,
  /// as after the driver has shut down, is dropped, but a fault is kept for the next call to report.
  void release(const std::function<void()>& free) noexcept;

private:
  [[nodiscard]] std::string describe_fault(CUresult result) const;

  const Driver& cuda_;
  CUcontext handle_;
  std::atomic<CUresult> fault_ = CUDA_SUCCESS;
  LaunchLog launch_log_;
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
