#pragma once

#include "runtime/driver.hpp"

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace cukload::detail {

class Context;

/// Keeps a context's dropped buffers and modules until the work that may use them has ended, so that dropping one holds
/// no thread and no stream.
///
/// They are released after any wait for the whole context. Once they add up to a sizeable amount, a thread of the
/// reclaimer's own makes such a wait. Thread-safe.
class Reclaimer {
public:
  /// Stands for all that has been dropped so far.
  using Mark = std::uint64_t;

  explicit Reclaimer(Context& context) noexcept : context_(context) {}
  Reclaimer(const Reclaimer&) = delete;
  Reclaimer(Reclaimer&&) = delete;
  Reclaimer& operator=(const Reclaimer&) = delete;
  Reclaimer& operator=(Reclaimer&&) = delete;
  /// Waits for the context's work, and releases everything.
  ~Reclaimer();

  void drop_memory(CUdeviceptr address, std::size_t bytes) noexcept;
  void drop_module(CUmodule module, std::size_t bytes) noexcept;

  [[nodiscard]] Mark mark() const noexcept { return drops_.load(); }

  // The functions below need a `CaptureSafeScope`.

  /// Call this after a wait for the context that began after `mark` was taken.
  void free_memory_before(Mark mark);

  /// Call this when the GPU has just been idle. Unloading a module while kernels are being launched freezes every
  /// stream, so this stops if it finds that kernels are running.
  void unload_modules_if_idle();

  /// Waits, and frees the dropped memory, if that has grown to a large share of the GPU's memory.
  void keep_bounded();

  /// Makes a driver call that needs device memory. If the memory has run out, waits, releases everything that was
  /// dropped, and makes the call again.
  [[nodiscard]] CUresult with_room(const std::function<CUresult()>& call);

private:
  template <class Handle>
  struct DroppedList {
    struct Item {
      Handle handle{};
      std::size_t bytes = 0;
      Mark mark = 0;
    };
    std::deque<Item> items;
    std::size_t bytes = 0;

    /// Removes the oldest item, if it was dropped before the mark.
    [[nodiscard]] std::optional<Handle> take_before(Mark mark);
  };

  template <class Handle>
  void drop(DroppedList<Handle>& list, Handle handle, std::size_t bytes) noexcept;
  [[nodiscard]] bool is_memory_due() const noexcept;
  [[nodiscard]] bool are_modules_due() const noexcept;
  void release_while_due() noexcept;
  /// Waits for the context, and frees the memory that was dropped before. Returns whether the GPU was idle.
  bool wait_and_free();
  void unload_modules(bool stops_if_busy);

  Context& context_;
  std::atomic<Mark> drops_ = 0;
  std::atomic<Mark> freed_ = 0;  // All memory that was dropped before this mark has been freed.
  std::mutex freeing_;           // Held from taking memory off its list until it has been freed.
  std::mutex mutex_;             // Guards the rest.
  DroppedList<CUdeviceptr> memory_;
  DroppedList<CUmodule> modules_;
  bool is_running_ = false;
  std::thread thread_;
};

}  // namespace cukload::detail
