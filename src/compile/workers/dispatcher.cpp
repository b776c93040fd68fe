#include "compile/workers/dispatcher.hpp"

#include "compile/diagnostics.hpp"
#include "compile/pch/pch_compile.hpp"
#include "compile/pch/pch_prefix.hpp"
#include "compile/workers/executor.hpp"
#include "compile/workers/worker_pool.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"

#include <optional>
#include <string>
#include <utility>

namespace cukload::detail {

struct Dispatcher::State {
  State(Toolkit chosen, const CompilerOptions& options, Cache* cache)
      : toolkit(std::move(chosen)),
        here(toolkit),
        workers(toolkit, options.worker_program),
        pch_cache(options.precompiled_headers && cache != nullptr && cache->disk_bytes() > 0 ? cache : nullptr) {}

  [[nodiscard]] std::unique_ptr<PchCacheEntry> shared_entry(const std::string& digest, std::string_view layout) const {
    return shared_pch_entry(*pch_cache,
                            {.subject = "precompiled headers",
                             .facts = {{.label = "cukload", .value = std::string(build_id())},
                                       {.label = "the toolkit", .value = toolkit.identity()},
                                       {.label = "the headers and options", .value = digest}}},
                            layout, shared_bytes);
  }

  [[nodiscard]] NvrtcResult compile(const NvrtcJob& job, Executor& executor, const std::optional<std::string>& digest,
                                    bool shares, const Stop& stop) {
    if (!digest) return executor.compile(job, {}, stop).result;
    const auto entry = shares ? shared_entry(*digest, executor.layout())
                              : executor.private_pch_cache()->entry_for(*pch_cache, *digest, private_bytes);
    return compile_with_pch(job, executor, *entry, activity, stop);
  }

  Toolkit toolkit;
  LocalExecutor here;
  WorkerPool workers;
  Cache* pch_cache;  ///< Null if no header may be written.
  PchBytes private_bytes = std::make_shared<PchBytes::element_type>(0);
  PchBytes shared_bytes = std::make_shared<PchBytes::element_type>(0);
  PchActivity activity;
  bool always_uses_workers = false;
};

Dispatcher::Dispatcher(Toolkit toolkit, const CompilerOptions& options, Cache* cache)
    : state_(std::make_unique<State>(std::move(toolkit), options, cache)) {}

Dispatcher::~Dispatcher() = default;

const Nvrtc& Dispatcher::nvrtc() { return state_->here.nvrtc(); }

NvrtcResult Dispatcher::run(const NvrtcJob& job, Place place, const Stop& stop) {
  State& state = *state_;
  const std::string work = describe_work(job);
  stop.check(work);
  const std::optional<std::string> digest = state.pch_cache != nullptr ? prefix_digest(job) : std::nullopt;
  bool shares = digest && state.workers.has_fixed_addresses();

  if (place == Place::worker || state.always_uses_workers || (shares && state.shared_entry(*digest, {})->history())) {
    NvrtcResult result;
    bool has_crashed = false;
    const bool has_run = state.workers.with_worker(work, stop, [&](Executor& worker) {
      // After a crash, compile without a precompiled header, which may have been the cause.
      const auto header = has_crashed ? std::nullopt : digest;
      try {
        result = state.compile(job, worker, header, !worker.layout().empty() && shares, stop);
      } catch (const WorkerLost& lost) {
        has_crashed = has_crashed || lost.had_begun();
        throw;
      }
    });
    if (has_run) return result;
    if (has_crashed) {
      fail(ErrorCode::compiler_crashed, "the compiler crashed while {}, and no other worker process can start. {}",
           work, crash_advice);
    }
    shares = false;
  }
  return state.compile(job, state.here, digest, shares, stop);
}

LinkResult Dispatcher::run(const LinkJob& job, Place place, const Stop& stop) {
  const std::string work = describe_work(job);
  stop.check(work);
  LinkResult result;
  const auto link = [&](Executor& executor) { result = executor.link(job, stop); };
  const bool is_for_worker = place == Place::worker || state_->always_uses_workers;
  if (!is_for_worker || !state_->workers.with_worker(work, stop, link)) link(state_->here);
  return result;
}

void Dispatcher::always_use_workers() { state_->always_uses_workers = true; }

void Dispatcher::start_worker() {
  static_cast<void>(state_->workers.with_worker("starting a worker", Stop(), [](Executor& /*worker*/) {}));
}

void Dispatcher::share_precompiled_headers() {
  if (state_->pch_cache != nullptr && environment("CUKLOAD_FIXED_ADDRESSES") != "0") state_->workers.fix_addresses();
}

Dispatcher::Tally Dispatcher::tally() const {
  return {.workers_started = state_->workers.started(),
          .headers_made = state_->activity.made,
          .headers_used = state_->activity.used};
}

}  // namespace cukload::detail
