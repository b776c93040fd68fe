#include <cukload/stream.hpp>
#include <cukload/tuning.hpp>

#include "compile/signatures/template_parameters.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/os/cores.hpp"
#include "support/phase_timer.hpp"
#include "tuning/ranking.hpp"
#include "tuning/space.hpp"
#include "tuning/store.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace cukload {
namespace detail {

namespace {

/// A compiler's log can run to megabytes, and its start names the cause.
constexpr std::size_t max_reason_bytes = 2000;

TuningKey key_on(const Device& device, const TuningProblem& problem) {
  return tuning_key(problem, device.info(), Access::compiler(device));
}

std::set<std::string> not_macros(const Device& device, const TuningProblem& problem) {
  return template_parameters(problem.kernel, problem.source, problem.options, Access::compiler(device));
}

std::optional<Tuned> ready_to_load(const Device& device, const TuningProblem& problem,
                                   const std::optional<VariantResult>& best) {
  if (!best) return std::nullopt;
  return Tuned{.variant = best->variant,
               .kernel = variant_kernel(problem.kernel, best->variant),
               .options = variant_options(problem.options, problem.kernel, best->variant, best->max_registers,
                                          not_macros(device, problem)),
               .us = best->us};
}

void check_options(const TuningProblem& problem, const TuningOptions& options) {
  if (problem.kernel.empty()) fail(ErrorCode::bad_option, "can't tune: TuningProblem::kernel names no kernel");
  if (!options.launch) fail(ErrorCode::bad_option, "can't tune: TuningOptions::launch isn't given");
  if (options.leaders == 0) fail(ErrorCode::bad_option, "can't tune with 0 leaders: only a leader can win");
  if (!(options.max_seconds >= 0)) {
    fail(ErrorCode::bad_option, "can't tune for {} seconds: give 0 for no limit, or more", options.max_seconds);
  }
}

class Sweep {
public:
  Sweep(const Device& device, const TuningProblem& problem, const TuningOptions& options)
      : device_(device),
        problem_(problem),
        options_(options),
        variants_(enumerate_variants(options.vary, options.where)),
        id_(sweep_id(variants_, method())),
        key_(key_on(device, problem)),
        not_macros_(not_macros(device, problem)),
        store_(problem.folder, key_),
        stream_(device) {}

  [[nodiscard]] Tuning run() {
    const bool is_sampled = options_.max_variants != 0 || options_.max_seconds > 0;
    const std::vector<Variant> share = shard_variants(
        is_sampled ? sample_variants(variants_, options_.max_variants, options_.seed) : variants_, options_.shard);
    const std::vector<VariantResult> stored = store_.results(id_);
    // The caller's uploads must have ended, and a fault of its own is no variant's.
    device_.synchronize();
    try_all(options_.resume ? untried(share, stored) : share);
    conclude(share);

    Tuning tuning{.results = store_.results(id_)};
    tuning.winner = ready_to_load(device_, problem_, winner(tuning.results));
    tuning.untried = untried(variants_, tuning.results).size();
    return tuning;
  }

private:
  [[nodiscard]] int cap_of(const Variant& variant) const {
    return options_.max_registers ? options_.max_registers(variant) : 0;
  }

  [[nodiscard]] std::string method() const {
    std::set<std::string> caps;
    for (const Variant& variant : variants_) {
      if (const int cap = cap_of(variant); cap != 0) caps.insert(variant_id(variant) + std::to_string(cap));
    }
    std::string text =
        fmt::format("library; checked {}; cold {}", static_cast<bool>(options_.check), options_.timing.cold_cache);
    for (const std::string& cap : caps) text.append("; ").append(cap);
    return text;
  }

  [[nodiscard]] PendingImage start_compile(const Variant& variant) const {
    CompileOptions options = variant_options(problem_.options, problem_.kernel, variant, cap_of(variant), not_macros_);
    if (options.gpu.empty()) options.gpu = device_.info().arch;
    return Access::compiler(device_).compile_async(problem_.source, options);
  }

  /// Each compile reads the files anew, so what was compiled after an edit doesn't belong under this key.
  void require_same_source() const {
    const std::vector<std::string> differences = key_differences(key_, key_on(device_, problem_));
    if (differences.empty()) return;
    fail(ErrorCode::io, "stopped tuning {}: {} since the sweep began. Tune again", problem_.kernel,
         differences.front());
  }

  void try_all(std::span<const Variant> variants) {
    const std::size_t look_ahead = std::size_t{2} * usable_cores();
    const double start_ms = now_ms();
    std::deque<PendingImage> compiles;
    for (std::size_t done = 0; done < variants.size(); ++done) {
      if (done > 0 && options_.max_seconds > 0 && now_ms() - start_ms >= options_.max_seconds * 1000) return;
      while (compiles.size() < look_ahead && done + compiles.size() < variants.size()) {
        compiles.push_back(start_compile(variants[done + compiles.size()]));
      }
      require_same_source();
      VariantResult result{.variant = variants[done], .max_registers = cap_of(variants[done])};
      if (const auto work = checked_work(compiles.front(), result)) {
        blame(result, [&] { result.us = measure(device_, *work, options_.timing).us; });
      }
      compiles.pop_front();
      store_.append(id_, result);
      if (options_.progress) options_.progress(result, done + 1, variants.size());
      stop_at_fault(result);
    }
  }

  /// Runs a step, and makes `result` a failure if what it throws is the variant's doing.
  static void blame(VariantResult& result, const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      const std::optional<VariantStatus> status = status_for(error.code());
      if (!status) throw;
      result.status = *status;
      result.reason = std::string_view(error.what()).substr(0, max_reason_bytes);
      result.us = {};
    }
  }

  void stop_at_fault(const VariantResult& result) const {
    if (result.status != VariantStatus::faulted) return;
    fail(
        ErrorCode::kernel_fault,
        "stopped tuning {} at {}: {}\nThe results so far are kept in {}. Tune again in a new process to go on after it",
        problem_.kernel, result.variant.label(), result.reason, store_.folder().native());
  }

  [[nodiscard]] Kernel load(const PendingImage& compile, const Variant& variant) const {
    try {
      return device_.load(compile.get()).kernel(variant_kernel(problem_.kernel, variant));
    } catch (const Error& error) {
      // The template's arguments, or an #if, can rule a kernel out for some variants only.
      if (error.code() == ErrorCode::not_found) throw Error(ErrorCode::compile_failed, error.what());
      throw;
    }
  }

  /// Loads the variant, runs it once and checks it. If that fails, `result` says how.
  [[nodiscard]] std::optional<TimedWork> checked_work(const PendingImage& compile, VariantResult& result) const {
    std::optional<TimedWork> checked;
    blame(result, [&] {
      const TimedWork work{.launch = [this, kernel = load(compile, result.variant), variant = result.variant](
                                         StreamView stream) { options_.launch(kernel, variant, stream); },
                           .restore = options_.restore};
      if (work.restore) work.restore(stream_);
      work.launch(stream_);
      device_.synchronize();
      if (options_.check && !options_.check(result.variant)) fail(ErrorCode::check_failed, "the check failed");
      checked = work;
    });
    // A run that was only partly queued mustn't overlap the next variant's, or fault in its name.
    if (!checked && result.status != VariantStatus::faulted) blame(result, [&] { device_.synchronize(); });
    return checked;
  }

  [[nodiscard]] std::vector<VariantResult> own_leaders(std::span<const Variant> share) const {
    std::vector<VariantResult> results = store_.results(id_);
    if (options_.shard.count > 1) {
      std::set<std::string> own;
      for (const Variant& variant : share) own.insert(variant_id(variant));
      std::erase_if(results, [&](const VariantResult& result) { return !own.contains(variant_id(result.variant)); });
    }
    return leaders(results, results.size());
  }

  /// A leader is checked again, since its result may be an earlier process's. If it fails, the next takes its place.
  void conclude(std::span<const Variant> share) {
    std::vector<VariantResult> retimed;
    std::vector<TimedWork> works;
    for (VariantResult& result : own_leaders(share)) {
      if (retimed.size() == options_.leaders) break;
      const PendingImage compile = start_compile(result.variant);
      require_same_source();
      result.retimed = false;
      if (auto work = checked_work(compile, result)) {
        works.push_back(std::move(*work));
        retimed.push_back(std::move(result));
      } else {
        store_.append(id_, result);
        stop_at_fault(result);
      }
    }
    if (!works.empty()) {
      const std::vector<Timing> timings = measure(device_, works, options_.leader_timing);
      for (std::size_t i = 0; i < retimed.size(); ++i) retimed[i].us = timings[i].us;
    }
    store_.conclude(id_, retimed);
  }

  const Device& device_;
  const TuningProblem& problem_;
  const TuningOptions& options_;
  std::vector<Variant> variants_;
  std::string id_;
  TuningKey key_;
  std::set<std::string> not_macros_;
  TuningStore store_;
  Stream stream_;
};

}  // namespace
}  // namespace detail

Tuning tune(const Device& device, const TuningProblem& problem, const TuningOptions& options) {
  detail::check_options(problem, options);
  return detail::Sweep(device, problem, options).run();
}

std::optional<Tuned> find_tuned(const Device& device, const TuningProblem& problem, std::string* why_not) {
  const detail::TuningStore store(problem.folder, detail::key_on(device, problem));
  const std::optional<VariantResult> best = store.winner();
  if (why_not != nullptr) *why_not = best ? "" : store.why_no_winner();
  return detail::ready_to_load(device, problem, best);
}

}  // namespace cukload
