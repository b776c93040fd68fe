#pragma once

#include "runtime/memory/pinned_pool.hpp"
#include "runtime/memory/thread_pool.hpp"

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

namespace cukload::detail {

struct StagingSettings {
  /// A quarter of the cores is left to the application and the driver.
  [[nodiscard]] static std::size_t default_threads() noexcept;

  std::size_t threads = default_threads();  ///< The caller's included. One alone is no faster than the driver.
  /// Smaller copies aren't staged: the CPU's caches hold them, and the driver's one thread does as well.
  std::size_t upload_threshold = std::size_t{16} << 20U;
  std::size_t download_threshold = std::size_t{32} << 20U;
  std::size_t chunk_bytes = std::size_t{2} << 20U;       ///< Each thread has two.
  std::size_t smallest_piece = std::size_t{256} << 10U;  ///< Below this, driver calls outweigh copying.
  /// Pinning a byte takes as long as staging saves on seven, so staging memory grows with the bytes copied.
  std::size_t traffic_per_pinned_byte = 16;
  /// On an H100's host, uncached stores double the rate of uploads below this size, and cost a tenth above it.
  std::size_t cached_upload = std::size_t{256} << 20U;
};

/// Copies pageable memory through pinned chunks, with a few threads that each fill one while the GPU empties another.
class CopyStager {
public:
  CopyStager(Context& context, PinnedPoolState& pool) noexcept : context_(context), pool_(pool) {}
  CopyStager(const CopyStager&) = delete;
  CopyStager(CopyStager&&) = delete;
  CopyStager& operator=(const CopyStager&) = delete;
  CopyStager& operator=(CopyStager&&) = delete;
  ~CopyStager();

  /// Change them only while nothing is being copied.
  [[nodiscard]] StagingSettings& settings() noexcept { return settings_; }

  /// These wait for the stream and then for the copy. False means that the driver is to make it: it is small, the
  /// memory isn't pageable, the pool is full or the threads are busy. They need a `CaptureSafeScope`, and a stream
  /// that isn't being captured.
  [[nodiscard]] bool upload(DeviceAddress to, std::span<const std::byte> from, CUstream stream);
  [[nodiscard]] bool download(std::span<std::byte> to, DeviceAddress from, CUstream stream);

private:
  class Lane;
  struct Copy;

  [[nodiscard]] std::size_t lanes_for(std::span<const std::byte> host, CUstream stream);
  [[nodiscard]] bool run(std::span<const std::byte> host, CUstream stream, const std::function<void(Lane&)>& move);

  Context& context_;
  PinnedPoolState& pool_;
  StagingSettings settings_;
  std::atomic<std::size_t> traffic_ = 0;
  std::mutex mutex_;  // Held for a whole copy.
  std::vector<std::array<CUevent, 2>> events_;
  ThreadPool threads_;
};

}  // namespace cukload::detail
