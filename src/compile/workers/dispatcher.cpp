#include "compile/workers/dispatcher.hpp"

#include "compile/diagnostics.hpp"
#include "compile/pch/pch_compile.hpp"
#include "compile/pch/pch_prefix.hpp"
#include "compile/workers/executor.hpp"
#include "compile/workers/worker_pool.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace cukload::detail {

struct Dispatcher::State {
  State(Toolkit chosen, const CompilerOptions& options, Cache* cache)
      : toolkit(std::move(chosen)),
        here(toolkit),
        workers(toolkit, options.worker_program),
        fixed_workers(toolkit, options.worker_program),
        pch_cache(options.precompiled_headers && cache != nullptr && cache->disk_bytes() > 0 ? cache : nullptr) {}

  /// Whether this process can start workers that share precompiled headers with those of other processes.
  [[nodiscard]] bool can_share() {
    std::call_once(has_tried_fixing, [this] {
      if (pch_cache != nullptr && environment("CUKLOAD_FIXED_ADDRESSES") != "0") fixed_workers.fix_addresses();
    });
    return fixed_workers.has_fixed_addresses();
  }

  /// Counts a compile, and returns whether several have come in quick succession. A worker then repays its start: it
  /// keeps its memory between compiles, which saves a sixth of a small one.
  [[nodiscard]] bool compiles_often() {
    constexpr double longest_gap_ms = 10'000;
    constexpr std::uint64_t compiles_here = 3;
    const double now = now_ms();
    if (now - last_compile_ms.exchange(now) > longest_gap_ms) recent_compiles = 0;
    return ++recent_compiles > compiles_here;
  }

  /// The command's workers are all of one kind, so that one worker can serve all its jobs.
  [[nodiscard]] WorkerPool& usual_workers() { return always_uses_workers && can_share() ? fixed_workers : workers; }

  /// NVRTC's own declarations are too quick to compile to be worth a shared header.
  [[nodiscard]] PchEntries shared_entries(const PchPrefixes& prefixes, std::string_view layout) {
    PchEntries entries;
    for (const PchPrefixes::Prefix& prefix : prefixes.all()) {
      if (prefix.steps.empty()) {
        entries.emplace_back();
        continue;
      }
      std::call_once(has_identity, [this] { toolkit_identity = toolkit.identity(); });
      const CacheKey key{.subject = "precompiled headers",
                         .facts = {{.label = "cukload", .value = std::string(build_id())},
                                   {.label = "the toolkit", .value = toolkit_identity},
                                   {.label = "the headers and options", .value = prefix.digest}}};
      entries.push_back(shared_pch_entry(*pch_cache, key, layout, shared_bytes));
    }
    return entries;
  }

  [[nodiscard]] bool may_have_shared_header(const PchPrefixes& prefixes) {
    const auto may_serve = [](const std::unique_ptr<PchCacheEntry>& entry) {
      const std::optional<PchHistory> history = entry ? entry->history() : std::nullopt;
      return history && history->may_serve();
    };
    return std::ranges::any_of(shared_entries(prefixes, {}), may_serve) && can_share();
  }

  /// A slow compile's prefix is precompiled for every process, and a quick one's only for the process that compiles.
  [[nodiscard]] NvrtcResult compile(const PchPrefixes& prefixes, Executor& executor, bool shares, const Stop& stop) {
    PchEntries entries;
    if (shares) {
      entries = shared_entries(prefixes, executor.layout());
    } else {
      for (const PchPrefixes::Prefix& prefix : prefixes.all())
        entries.push_back(executor.private_pch_cache()->entry_for(*pch_cache, prefix.digest, private_bytes));
    }
    PchOutcome outcome = compile_with_pch(prefixes, entries, executor, activity, stop);
    const bool is_slow = outcome.run.cpu_ms >= slow_compile_ms;
    if (!shares && is_slow && can_share()) entries = shared_entries(prefixes, {});
    if (is_slow || !shares) note_compile(outcome, entries);
    return std::move(outcome.run.result);
  }

  Toolkit toolkit;
  LocalExecutor here;
  WorkerPool workers;
  WorkerPool fixed_workers;  ///< These run without address randomisation.
  Cache* pch_cache;          ///< Null if no header may be written.
  PchBytes private_bytes = std::make_shared<PchBytes::element_type>(0);
  PchBytes shared_bytes = std::make_shared<PchBytes::element_type>(0);
  PchActivity activity;
  bool always_uses_workers = false;
  std::atomic<double> last_compile_ms = 0;
  std::atomic<std::uint64_t> recent_compiles = 0;
  std::once_flag has_tried_fixing;
  std::once_flag has_identity;
  std::string toolkit_identity;
};

Dispatcher::Dispatcher(Toolkit toolkit, const CompilerOptions& options, Cache* cache)
    : state_(std::make_unique<State>(std::move(toolkit), options, cache)) {}

Dispatcher::~Dispatcher() = default;

const Nvrtc& Dispatcher::nvrtc() { return state_->here.nvrtc(); }

NvrtcResult Dispatcher::run(const NvrtcJob& job, Place place, const Stop& stop) {
  State& state = *state_;
  const std::string work = describe_work(job);
  stop.check(work);
  std::optional<PchPrefixes> prefixes;
  if (state.pch_cache != nullptr) prefixes.emplace(job);
  const bool shares = prefixes && state.may_have_shared_header(*prefixes);

  bool has_crashed = false;
  const auto compile_on = [&](Executor& executor) {
    // After a crash, compile without a precompiled header, which may have been the cause.
    if (!prefixes || has_crashed) return executor.compile(job, {}, stop).result;
    return state.compile(*prefixes, executor, shares && !executor.layout().empty(), stop);
  };
  if (place == Place::worker || state.always_uses_workers || shares || (prefixes && state.compiles_often())) {
    NvrtcResult result;
    const bool has_run =
        (shares ? state.fixed_workers : state.usual_workers()).with_worker(work, stop, [&](Executor& worker) {
          try {
            result = compile_on(worker);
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
  }
  return compile_on(state.here);
}

LinkResult Dispatcher::run(const LinkJob& job, Place place, const Stop& stop) {
  const std::string work = describe_work(job);
  stop.check(work);
  LinkResult result;
  const auto link = [&](Executor& executor) { result = executor.link(job, stop); };
  const bool is_for_worker = place == Place::worker || state_->always_uses_workers;
  if (!is_for_worker || !state_->usual_workers().with_worker(work, stop, link)) link(state_->here);
  return result;
}

void Dispatcher::always_use_workers() { state_->always_uses_workers = true; }

void Dispatcher::start_worker() {
  static_cast<void>(state_->usual_workers().with_worker("starting a worker", Stop(), [](Executor& /*worker*/) {}));
}

Dispatcher::Tally Dispatcher::tally() const {
  return {.workers_started = state_->workers.started() + state_->fixed_workers.started(),
          .headers_made = state_->activity.made,
          .headers_used = state_->activity.used};
}

}  // namespace cukload::detail
