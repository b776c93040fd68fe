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

/// Runs NVRTC's and nvJitLink's jobs: in this process or on a worker, and with a precompiled header where
/// one pays. Any thread may use it.
class Dispatcher {
public:
  enum class Place : std::uint8_t {
    here,    ///< Unless a precompiled header calls for a worker.
    worker,  ///< Unless there is none to be had.
  };

  /// Opens and starts nothing yet. `cache` is null if it is off, and otherwise outlives the engine.
  Dispatcher(Toolkit toolkit, const CompilerOptions& options, Cache* cache);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher(Dispatcher&&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  Dispatcher& operator=(Dispatcher&&) = delete;
  ~Dispatcher();

  /// This process's NVRTC, opened on first use.
  [[nodiscard]] const Nvrtc& nvrtc();

  /// Each throws what `Nvrtc::run` or `Linker::run` would, wherever it ran; `cancelled` or `timed_out`;
  /// and `compiler_crashed` if a worker died of the job.
  [[nodiscard]] NvrtcResult run(const NvrtcJob& job, Place place, const Stop& stop);
  [[nodiscard]] LinkResult run(const LinkJob& job, Place place, const Stop& stop);

  /// Gives every job to a worker, where there is one, so that no crash ends this process. Call it before any job.
  void always_use_workers();
  /// Has a worker ready for the next job.
  void start_worker();

  /// Lets the command's workers run without address randomisation, which a precompiled header needs to
  /// serve another process. The library never does so by itself.
  void share_precompiled_headers();

  /// What has happened so far. No result shows it.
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
