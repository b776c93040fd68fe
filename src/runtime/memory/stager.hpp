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

  /// Includes the calling thread. A single thread is no faster than the driver.
  std::size_t threads = default_threads();
  /// Smaller copies aren't staged: the CPU's caches hold them, and the driver's one thread does as well.
  std::size_t upload_threshold = std::size_t{16} << 20U;
  std::size_t download_threshold = std::size_t{32} << 20U;
  std::size_t chunk_bytes = std::size_t{2} << 20U;       ///< Each thread has two chunks.
  std::size_t smallest_piece = std::size_t{256} << 10U;  ///< Below this, driver calls outweigh copying.
  /// Pinning one byte costs the time that staging saves on seven bytes, so staging memory grows with the bytes copied.
  std::size_t traffic_per_pinned_byte = 16;
  /// On an H100's host, uncached stores double the rate of uploads below this size, and lower the rate of larger
  /// uploads by a tenth.
  std::size_t cached_upload = std::size_t{256} << 20U;
};

/// Copies pageable memory through pinned chunks, with a few threads that each fill one chunk while the GPU empties
/// another.
class CopyStager {
public:
  CopyStager(Context& context, PinnedPoolState& pool) noexcept : context_(context), pool_(pool) {}
  CopyStager(const CopyStager&) = delete;
  CopyStager(CopyStager&&) = delete;
  CopyStager& operator=(const CopyStager&) = delete;
  CopyStager& operator=(CopyStager&&) = delete;
  ~CopyStager();

  /// Change the settings only while nothing is being copied.
  [[nodiscard]] StagingSettings& settings() noexcept { return settings_; }

  /// Each waits for the stream, and then for the copy. Each returns false if the caller should use a plain driver copy
  /// instead: when the copy is small, the memory isn't pageable, the pool is full or the threads are busy. The caller
  /// must hold a `CaptureSafeScope`, and the stream must not be capturing.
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
