#pragma once

#include "runtime/memory/pinned_pool.hpp"
#include "runtime/memory/stager.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace cukload::detail {

/// What a context keeps for copies and frees. It takes nothing from the driver until it is used, and owns nothing
/// that owns the context.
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
  /// A stream that waits for no other, and that nobody captures. It needs a `CaptureSafeScope`.
  [[nodiscard]] CUstream private_stream();

  /// Frees a stream-ordered buffer in its stream's order, but never as a part of a capture.
  void free_in_order(const std::shared_ptr<StreamState>& stream, DeviceAddress address) noexcept;
  /// Frees one whose stream can't be reached, once the context's queued work has ended.
  void free_after_all_work(DeviceAddress address) noexcept;
  /// Frees what was dropped during the application's capture of this stream, which must have ended.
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
