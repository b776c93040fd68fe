#pragma once

#include "runtime/memory/pinned_pool.hpp"
#include "runtime/memory/stager.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace cukload::detail {

/// A context's resources for copying and freeing. They are created on first use, and hold no owning reference to the
/// context.
class ContextMemory {
public:
  explicit ContextMemory(Context& context) noexcept;
  ContextMemory(const ContextMemory&) = delete;
  ContextMemory(ContextMemory&&) = delete;
  ContextMemory& operator=(const ContextMemory&) = delete;
  ContextMemory& operator=(ContextMemory&&) = delete;
  ~ContextMemory();

  [[nodiscard]] PinnedPoolState& pool() noexcept { return pool_; }
  [[nodiscard]] CopyStager& stager() noexcept { return stager_; }
  /// A non-blocking stream that is never captured. The caller must hold a `CaptureSafeScope`.
  [[nodiscard]] CUstream private_stream();

  /// Frees a stream-ordered buffer in its stream's order, but never as a part of a capture.
  void free_in_order(const std::shared_ptr<StreamState>& stream, DeviceAddress address) noexcept;
  /// Frees a stream-ordered buffer whose stream can't be used, once the context's queued work has ended.
  void free_after_all_work(DeviceAddress address) noexcept;
  /// Frees the buffers that were dropped while the application was capturing this stream. The capture must have ended.
  void free_deferred(const std::shared_ptr<StreamState>& stream);

private:
  struct DeferredFree {
    CUstream stream = nullptr;
    DeviceAddress address = 0;
  };

  Context& context_;
  PinnedPoolState pool_;
  CopyStager stager_;
  std::atomic<bool> has_deferred_ = false;
  std::mutex mutex_;  // Guards the rest.
  CUstream private_stream_ = nullptr;
  std::vector<DeferredFree> deferred_;
};

}  // namespace cukload::detail
