#pragma once

#include "runtime/context.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

namespace cukload::detail {

/// The kernels that go around timed work. They bypass `Kernel`, so that they need no toolkit, count in no cost, and
/// are never blamed for the work's fault. Launching needs the context current. Dropping it waits for queued work.
class TimerKernels {
public:
  TimerKernels(std::shared_ptr<Context> context, bool evicts);
  TimerKernels(const TimerKernels&) = delete;
  TimerKernels(TimerKernels&&) = delete;
  TimerKernels& operator=(const TimerKernels&) = delete;
  TimerKernels& operator=(TimerKernels&&) = delete;
  ~TimerKernels();

  /// Fills L2 with other data, if it was made to. It reads: a memset would leave dirty lines, which the next kernel
  /// would pay to write back.
  void evict(CUstream stream);
  void launch_empty(CUstream stream);

  /// Holds the stream up until `unblock`, or for a second at most.
  void block(CUstream stream);
  void unblock() noexcept;
  /// Whether a `block` has run out of time since the last call.
  [[nodiscard]] bool take_expiry() noexcept;

private:
  /// In host memory that the GPU reads and writes.
  struct BlockingFlags {
    std::uint32_t opened;  // The last ticket that may pass.
    std::uint32_t expired;
  };

  void acquire(bool evicts);
  void release() noexcept;
  void launch(CUfunction function, unsigned blocks, unsigned threads, CUstream stream, void** arguments);

  std::shared_ptr<Context> context_;
  CUmodule module_ = nullptr;
  CUfunction block_ = nullptr;
  CUfunction evict_ = nullptr;
  CUfunction empty_ = nullptr;
  BlockingFlags* flags_ = nullptr;
  std::uint32_t ticket_ = 0;
  CUdeviceptr filler_ = 0;
  unsigned filler_blocks_ = 0;
};

}  // namespace cukload::detail
