#pragma once

#include "compile/workers/worker.hpp"

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Starts workers on demand, and reuses them. The pool has one worker for each thread that uses it at the same time.
class WorkerPool {
public:
  /// Starts nothing. If `program` is empty, the worker program is searched for when first needed.
  WorkerPool(Toolkit toolkit, const std::filesystem::path& program, const WorkerLimits& limits = {});

  /// Calls `task` with a worker, and again with another worker if `task` throws `WorkerLost`. Returns false if no
  /// worker can start. `work` is for messages.
  [[nodiscard]] bool with_worker(std::string_view work, const Stop& stop, const std::function<void(Executor&)>& task);

  /// Starts workers without address randomisation from now on, if the system allows it.
  void fix_addresses();
  /// Whether workers start without address randomisation, and the worker program is available.
  [[nodiscard]] bool has_fixed_addresses();

  [[nodiscard]] int started() const noexcept { return started_; }

private:
  [[nodiscard]] std::filesystem::path program();
  [[nodiscard]] std::unique_ptr<Worker> take_idle();
  [[nodiscard]] std::unique_ptr<Worker> start(std::string_view work, const Stop& stop);
  void give_back(std::unique_ptr<Worker> worker);

  /// One failed handshake may mean that a worker was killed at start-up. This many in a row mean that the program is
  /// not a worker.
  static constexpr int max_failed_handshakes = 2;

  Toolkit toolkit_;
  WorkerLimits limits_;
  std::atomic<bool> fixes_addresses_ = false;
  std::atomic<int> started_ = 0;
  std::atomic<int> failed_handshakes_ = 0;

  std::mutex mutex_;
  std::filesystem::path program_;
  bool has_looked_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

}  // namespace cukload::detail
