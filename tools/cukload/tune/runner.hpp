#pragma once

#include "options/options.hpp"
#include "tune/protocol.hpp"

#include <memory>

namespace cukload::cli {

/// Has variants run in a child, since after a fault a process can't use CUDA again, and nothing cancels a kernel.
/// Use it on the main thread: the child is killed when the thread that started it ends.
class Runner {
public:
  /// Starts the child, which makes its context meanwhile. `options` must outlive it.
  Runner(const Options& options, int device);
  Runner(const Runner&) = delete;
  Runner(Runner&&) = delete;
  Runner& operator=(const Runner&) = delete;
  Runner& operator=(Runner&&) = delete;
  ~Runner();

  /// `done` or `rejected`; what `failed` is thrown. After a fault or a hang, the next order goes to a new child.
  [[nodiscard]] Answer ask(const Order& order);

  /// Whether the present child has carried out an `Errand::anchor`.
  [[nodiscard]] bool is_anchored() const noexcept;

private:
  class Process;

  const Options& options_;
  int device_;
  std::unique_ptr<Process> process_;
  bool is_anchored_ = false;
};

}  // namespace cukload::cli
