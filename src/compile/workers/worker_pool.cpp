#include "compile/workers/worker_pool.hpp"

#include "compile/workers/worker_program.hpp"

#include <sys/personality.h>

#include <system_error>
#include <utility>

namespace cukload::detail {
namespace {

/// Turns off address randomisation for the programs that this thread starts, until destroyed. A personality belongs to
/// one thread, and takes effect only when a program is loaded.
class FixedAddresses {
public:
  explicit FixedAddresses(bool wanted) noexcept : before_(wanted ? ::personality(query) : -1) {
    if (before_ != -1 && ::personality(static_cast<unsigned>(before_) | ADDR_NO_RANDOMIZE) == -1) before_ = -1;
  }
  FixedAddresses(const FixedAddresses&) = delete;
  FixedAddresses(FixedAddresses&&) = delete;
  FixedAddresses& operator=(const FixedAddresses&) = delete;
  FixedAddresses& operator=(FixedAddresses&&) = delete;
  ~FixedAddresses() {
    if (holds()) ::personality(static_cast<unsigned>(before_));
  }

  [[nodiscard]] bool holds() const noexcept { return before_ != -1; }

private:
  static constexpr unsigned long query = 0xffffffff;
  int before_;
};

std::filesystem::path absolute_or_empty(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored);
}

}  // namespace

WorkerPool::WorkerPool(Toolkit toolkit, const std::filesystem::path& program, const WorkerLimits& limits)
    : toolkit_(std::move(toolkit)),
      limits_(limits),
      program_(absolute_or_empty(program)),
      has_looked_(!program.empty()) {}

bool WorkerPool::with_worker(std::string_view work, const Stop& stop, const std::function<void(Executor&)>& task) {
  constexpr int max_starts = 3;
  for (int starts = 0; starts < max_starts;) {
    std::unique_ptr<Worker> worker = take_idle();
    if (!worker) {
      ++starts;
      worker = start(work, stop);
      if (!worker) continue;
    }
    try {
      task(*worker);
    } catch (const WorkerLost&) {
      continue;
    } catch (...) {
      give_back(std::move(worker));
      throw;
    }
    give_back(std::move(worker));
    return true;
  }
  return false;
}

void WorkerPool::fix_addresses() {
  if (!FixedAddresses(true).holds() || fixes_addresses_.exchange(true)) return;
  const std::scoped_lock lock(mutex_);
  idle_.clear();
}

bool WorkerPool::has_fixed_addresses() { return fixes_addresses_ && !program().empty(); }

std::filesystem::path WorkerPool::program() {
  if (failed_handshakes_ >= max_failed_handshakes) return {};
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(has_looked_, true)) program_ = find_worker_program();
  return program_;
}

std::unique_ptr<Worker> WorkerPool::take_idle() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(idle_, [](const auto& worker) { return !worker->can_take_jobs(); });
  if (idle_.empty()) return nullptr;
  // The most recently used worker has the warmest caches, and reusing it lets the other workers time out.
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

std::unique_ptr<Worker> WorkerPool::start(std::string_view work, const Stop& stop) {
  const std::filesystem::path file = program();
  if (file.empty()) return nullptr;
  std::unique_ptr<Worker> worker;
  try {
    const FixedAddresses fixed(fixes_addresses_);
    worker = std::make_unique<Worker>(file, limits_);
  } catch (const Error&) {
    return nullptr;
  }
  if (!worker->handshake(toolkit_, work, stop)) {
    ++failed_handshakes_;
    return nullptr;
  }
  failed_handshakes_ = 0;
  ++started_;
  return worker;
}

void WorkerPool::give_back(std::unique_ptr<Worker> worker) {
  if (!worker->can_take_jobs()) return;
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(worker));
}

}  // namespace cukload::detail
