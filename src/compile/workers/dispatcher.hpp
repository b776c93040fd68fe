#pragma once

#include <cukload/compile.hpp>

#include "compile/cache/cache.hpp"
#include "compile/link/linker.hpp"
#include "compile/nvrtc/nvrtc.hpp"
#include "support/stop.hpp"
#include "support/toolkit/toolkit.hpp"

#include <cstdint>
#include <memory>

namespace cukload::detail {

/// Runs NVRTC's and nvJitLink's jobs, in this process or on a worker. Uses a precompiled header where that saves time.
/// Thread-safe.
class Dispatcher {
public:
  enum class Place : std::uint8_t {
    here,    ///< In this process, unless a worker would be quicker.
    worker,  ///< On a worker, or in this process if no worker can start.
  };

  /// Opens and starts nothing yet. `cache` must outlive the dispatcher, and is null if caching is off.
  Dispatcher(Toolkit toolkit, const CompilerOptions& options, Cache* cache);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher(Dispatcher&&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  Dispatcher& operator=(Dispatcher&&) = delete;
  ~Dispatcher();

  /// This process's NVRTC, opened on first use.
  [[nodiscard]] const Nvrtc& nvrtc();

  /// These throw what `Nvrtc::run` or `Linker::run` would, wherever the job ran. They also throw `cancelled`,
  /// `timed_out`, and `compiler_crashed` if the job killed a worker.
  [[nodiscard]] NvrtcResult run(const NvrtcJob& job, Place place, const Stop& stop);
  [[nodiscard]] LinkResult run(const LinkJob& job, Place place, const Stop& stop);

  /// Runs every job on a worker if one can start, so that a compiler crash doesn't end this process. Call this before
  /// any job.
  void always_use_workers();
  /// Starts a worker now, so that the next job needn't wait for one.
  void start_worker();

  /// Counts for tests, since no result shows whether a worker or a precompiled header was used.
  struct Tally {
    int workers_started = 0;
    int headers_made = 0;
    int headers_used = 0;
  };
  [[nodiscard]] Tally tally() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cukload::detail
