#pragma once

#include "runtime/context.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

namespace cukload::detail {

/// The kernels that go around timed work. They bypass `Kernel`, so that they need no toolkit, count in no cost, and are
/// never blamed for the work's fault. Launching needs the context to be current. The destructor waits for queued work.
class TimerKernels {
public:
  TimerKernels(std::shared_ptr<Context> context, bool evicts);
  TimerKernels(const TimerKernels&) = delete;
  TimerKernels(TimerKernels&&) = delete;
  TimerKernels& operator=(const TimerKernels&) = delete;
  TimerKernels& operator=(TimerKernels&&) = delete;
  ~TimerKernels();

  /// Fills L2 with other data, if `evicts` was set. The kernel only reads, because a memset would leave dirty lines
  /// that the timed kernel would pay to write back.
  void evict(CUstream stream);
  void launch_empty(CUstream stream);

  /// Blocks the stream until `unblock`, or for a second at most.
  void block(CUstream stream);
  void unblock() noexcept;
  /// Whether a `block` has run out of time since the last call.
  [[nodiscard]] bool take_expiry() noexcept;

private:
  /// Flags in host memory that the GPU reads and writes.
  struct BlockingFlags {
    std::uint32_t opened;  // The ticket of the last blocking kernel that may finish.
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
