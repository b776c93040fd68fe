#pragma once

#include "runtime/driver.hpp"

#include <mutex>
#include <vector>

namespace cukload::detail {

class Context;

/// A driver call that takes longer than this has waited for a kernel.
inline constexpr double longest_idle_call_ms = 1;

/// Waits for all of a context's queued work, without disturbing other threads.
///
/// cuCtxSynchronize and cuCtxRecordEvent invalidate every stream capture, and the application's captures can't be
/// detected. cuMemFree leaves captures valid, but freezes every stream while it waits. Unloading an empty module does
/// neither. Loading one does freeze the streams, so the fence keeps a stock that it loads while the GPU is idle anyway.
///
/// Thread-safe. Every call needs a `CaptureSafeScope`.
class ContextFence {
public:
  explicit ContextFence(Context& context) noexcept : context_(context) {}

  /// Freezes the other streams only if the stock is empty.
  [[nodiscard]] CUresult wait();

  /// Keeps a small stock. Call it when the GPU has just been idle, with the launch gate closed.
  void top_up();

  /// Loads a large stock if none is left, at the cost of one freeze.
  void refill_if_empty();

  void unload_stock() noexcept;

private:
  [[nodiscard]] bool add_one();
  [[nodiscard]] std::size_t stock();
  void fill_to(std::size_t count);

  Context& context_;
  std::atomic<bool> is_refused_ = false;  // The driver doesn't take the empty module.
  std::mutex mutex_;
  std::vector<CUmodule> modules_;
};

}  // namespace cukload::detail
