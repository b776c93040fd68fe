#pragma once

#include "runtime/memory/pinned_pool.hpp"
#include "runtime/memory/stager.hpp"

#include <memory>
#include <mutex>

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

  /// Frees a stream-ordered buffer in its stream's order. Returns false, and frees nothing, if that might become a part
  /// of a capture.
  [[nodiscard]] bool free_in_order(CUstream stream, DeviceAddress address) noexcept;

private:
  Context& context_;
  PinnedPoolState pool_;
  CopyStager stager_;
  std::mutex mutex_;  // Guards the rest.
  CUstream private_stream_ = nullptr;
};

}  // namespace cukload::detail
