#pragma once

#include <atomic>
#include <mutex>

namespace cukload::detail {

/// Holds a context's launches back while modules are loaded or unloaded. Each of those calls freezes every stream until
/// the running kernels have ended, so a kernel that started between two calls would cause another freeze.
class LaunchGate {
public:
  /// Keeps the gate closed while it lives. A thread may hold several.
  class Closed {
  public:
    explicit Closed(LaunchGate& gate) : gate_(gate), lock_(gate.mutex_) { ++gate_.holders_; }
    /// Doesn't wait for another thread that has closed the gate. Check `holds` afterwards.
    Closed(LaunchGate& gate, std::try_to_lock_t tag) : gate_(gate), lock_(gate.mutex_, tag) {
      if (lock_) ++gate_.holders_;
    }
    Closed(const Closed&) = delete;
    Closed(Closed&&) = delete;
    Closed& operator=(const Closed&) = delete;
    Closed& operator=(Closed&&) = delete;
    ~Closed() {
      if (lock_) --gate_.holders_;
    }

    [[nodiscard]] bool holds() const noexcept { return lock_.owns_lock(); }

  private:
    LaunchGate& gate_;
    std::unique_lock<std::recursive_mutex> lock_;
  };

  /// Takes no lock.
  [[nodiscard]] bool is_closed() const noexcept { return holders_.load(std::memory_order_relaxed) != 0; }

  /// Waits while another thread keeps the gate closed.
  void pass() {
    if (!is_closed()) [[likely]]
      return;
    const std::scoped_lock lock(mutex_);
  }

private:
  std::atomic<int> holders_ = 0;
  std::recursive_mutex mutex_;
};

}  // namespace cukload::detail
