#pragma once

#include "compile/nvcc/workspace.hpp"
#include "options/options.hpp"
#include "verbs/tune/protocol.hpp"

#include <memory>

namespace cukload::cli {

/// Runs variants in a child process, since a fault makes CUDA unusable in a process and a kernel can't be cancelled.
/// Use it on the main thread: the child is killed when the thread that started it ends.
class TrialProcess {
public:
  /// Starts the child, which makes its context meanwhile. It is given the same command line.
  TrialProcess(const Options& options, int device);
  TrialProcess(const TrialProcess&) = delete;
  TrialProcess(TrialProcess&&) = delete;
  TrialProcess& operator=(const TrialProcess&) = delete;
  TrialProcess& operator=(TrialProcess&&) = delete;
  ~TrialProcess();

  /// Returns a `done` or `rejected` reply, and throws a `failed` one. After a fault or a hang, the next request goes to
  /// a new child.
  [[nodiscard]] TrialReply ask(const TrialRequest& request);
  /// Whether the present child has taken a baseline.
  [[nodiscard]] bool has_baseline() const noexcept { return has_baseline_; }

private:
  class Process;

  std::unique_ptr<detail::Workspace> kept_results_;
  detail::Command command_;
  std::unique_ptr<Process> process_;
  bool has_baseline_ = false;
};

}  // namespace cukload::cli
