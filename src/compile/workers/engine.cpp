#include "compile/workers/engine.hpp"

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

struct Engine::Parts {
  Parts(Toolkit chosen, const CompilerOptions& options, Cache* cache)
      : toolkit(std::move(chosen)),
        here(toolkit),
        workers(toolkit, options.worker_program),
        pch_cache(options.precompiled_headers && cache != nullptr && cache->disk_bytes() > 0 ? cache : nullptr) {}

  [[nodiscard]] std::unique_ptr<PchCacheEntry> shelf_in_cache(const std::string& digest,
                                                              std::string_view layout) const {
    return shared_shelf(*pch_cache,
                        {.subject = "precompiled headers",
                         .facts = {{.label = "cukload", .value = std::string(build_id())},
                                   {.label = "the toolkit", .value = toolkit.identity()},
                                   {.label = "the headers and options", .value = digest}}},
                        layout, shared_bytes);
  }

  [[nodiscard]] NvrtcResult compile(const NvrtcJob& job, Executor& site, const std::optional<std::string>& digest,
                                    bool shares, const Stop& stop) {
    if (!digest) return site.compile(job, {}, stop).result;
    const auto shelf = shares ? shelf_in_cache(*digest, site.layout())
                              : site.private_headers()->shelf(*pch_cache, *digest, private_bytes);
    return compile_with_pch(job, site, *shelf, activity, stop);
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

Engine::Engine(Toolkit toolkit, const CompilerOptions& options, Cache* cache)
    : parts_(std::make_unique<Parts>(std::move(toolkit), options, cache)) {}

Engine::~Engine() = default;

const Nvrtc& Engine::nvrtc() { return parts_->here.nvrtc(); }

NvrtcResult Engine::run(const NvrtcJob& job, Place place, const Stop& stop) {
  Parts& parts = *parts_;
  const std::string work = describe_work(job);
  stop.check(work);
  const std::optional<std::string> digest = parts.pch_cache != nullptr ? prefix_digest(job) : std::nullopt;
  bool shares = digest && parts.workers.has_fixed_addresses();

  if (place == Place::worker || parts.always_uses_workers || (shares && parts.shelf_in_cache(*digest, {})->note())) {
    NvrtcResult result;
    bool has_crashed = false;
    const bool has_run = parts.workers.lend(work, stop, [&](Executor& worker) {
      // A header may be what killed the worker before this one.
      const auto header = has_crashed ? std::nullopt : digest;
      try {
        result = parts.compile(job, worker, header, !worker.layout().empty() && shares, stop);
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
  return parts.compile(job, parts.here, digest, shares, stop);
}

LinkResult Engine::run(const LinkJob& job, Place place, const Stop& stop) {
  const std::string work = describe_work(job);
  stop.check(work);
  LinkResult result;
  const auto link = [&](Executor& site) { result = site.link(job, stop); };
  const bool is_for_worker = place == Place::worker || parts_->always_uses_workers;
  if (!is_for_worker || !parts_->workers.lend(work, stop, link)) link(parts_->here);
  return result;
}

void Engine::always_use_workers() { parts_->always_uses_workers = true; }

void Engine::start_worker() {
  static_cast<void>(parts_->workers.lend("starting a worker", Stop(), [](Executor& /*worker*/) {}));
}

void Engine::share_precompiled_headers() {
  if (parts_->pch_cache != nullptr && environment("CUKLOAD_FIXED_ADDRESSES") != "0") parts_->workers.fix_addresses();
}

Engine::Tally Engine::tally() const {
  return {.workers_started = parts_->workers.started(),
          .headers_made = parts_->activity.made,
          .headers_used = parts_->activity.used};
}

}  // namespace cukload::detail
