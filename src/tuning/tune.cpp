// The library's tuning, which runs the variants in the caller's process.
#include <cukload/stream.hpp>
#include <cukload/tuning.hpp>

#include "compile/signatures/template_parameters.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/os/threads.hpp"
#include "tuning/ranking.hpp"
#include "tuning/space.hpp"
#include "tuning/store.hpp"
#include "tuning/sweep.hpp"

#include <map>
#include <set>

namespace cukload {
namespace detail {

namespace {

/// A compiler's log can run to megabytes, and its start names the cause.
constexpr std::size_t max_reason_bytes = 2000;

TuningKey key_on(const Device& device, const TuningProblem& problem) {
  return tuning_key(problem, device.info(), Access::compiler(device));
}

std::set<std::string> template_names(const Device& device, const TuningProblem& problem) {
  return template_parameters(problem.kernel, problem.source, problem.options, Access::compiler(device));
}

std::optional<Tuned> ready_to_load(const Device& device, const TuningProblem& problem,
                                   const std::optional<VariantResult>& best) {
  if (!best) return std::nullopt;
  return Tuned{.variant = best->variant,
               .kernel = variant_kernel(problem.kernel, best->variant),
               .options = variant_options(problem.options, problem.kernel, best->variant, best->max_registers,
                                          template_names(device, problem)),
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

int cap_of(const TuningOptions& options, const Variant& variant) {
  return options.max_registers ? options.max_registers(variant) : 0;
}

/// What results depend on besides the key.
std::string method_of(const TuningOptions& options, std::span<const Variant> variants) {
  std::set<std::string> caps;
  for (const Variant& variant : variants) {
    if (const int cap = cap_of(options, variant); cap != 0) caps.insert(variant_id(variant) + std::to_string(cap));
  }
  std::string text =
      fmt::format("library; checked {}; cold {}", static_cast<bool>(options.check), options.timing.cold_cache);
  for (const std::string& cap : caps) text.append("; ").append(cap);
  return text;
}

/// Launches and checks variants through the caller's functions.
class CallbackTester : public VariantTester {
public:
  CallbackTester(const Device& device, const TuningProblem& problem, const TuningOptions& options,
                 std::span<const Variant> variants)
      : device_(device),
        problem_(problem),
        options_(options),
        variants_(variants),
        key_(key_on(device, problem)),
        template_names_(template_names(device, problem)),
        stream_(device) {}

  [[nodiscard]] const TuningKey& key() const noexcept { return key_; }

  VariantTrial try_variant(std::size_t variant, std::span<const std::size_t> upcoming) override {
    for (const std::size_t each : upcoming) start_compile(each);
    VariantResult result;
    if (const auto work = checked_work(variant, result))
      blame(result, [&] { result.us = measure(device_, *work, options_.timing).us; });
    return {.result = std::move(result)};
  }

  std::vector<VariantTrial> retime(std::span<const std::size_t> variants) override {
    for (const std::size_t each : variants) start_compile(each);
    std::vector<VariantTrial> trials;
    std::vector<TimedWork> works;
    for (const std::size_t variant : variants) {
      std::optional<TimedWork> work = checked_work(variant, trials.emplace_back().result);
      if (!work) return {trials.back()};
      works.push_back(std::move(*work));
    }
    const std::vector<Timing> timings = measure(device_, works, options_.leader_timing);
    for (std::size_t i = 0; i < trials.size(); ++i) trials[i].result.us = timings[i].us;
    return trials;
  }

  void require_same_source() const override {
    const std::vector<std::string> differences = key_differences(key_, key_on(device_, problem_));
    if (differences.empty()) return;
    fail(ErrorCode::io, "stopped tuning {}: {} since the sweep began. Tune again", problem_.kernel,
         differences.front());
  }

  void require_usable_after(const VariantResult& result) const override {
    if (result.status != VariantStatus::faulted) return;
    fail(
        ErrorCode::kernel_fault,
        "stopped tuning {} at {}: {}\nThe results so far are kept in {}. Tune again in a new process to go on after it",
        problem_.kernel, result.variant.label(), result.reason, tuning_folder(problem_.folder).native());
  }

private:
  void start_compile(std::size_t index) {
    if (compiling_.contains(index)) return;
    const Variant& variant = variants_[index];
    CompileOptions options =
        variant_options(problem_.options, problem_.kernel, variant, cap_of(options_, variant), template_names_);
    if (options.gpu.empty()) options.gpu = device_.info().arch;
    compiling_.emplace(index, Access::compiler(device_).compile_async(problem_.source, options));
  }

  /// Runs a step. If the step throws an error that is the variant's fault, records that error in `result`.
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

  [[nodiscard]] Kernel load(const PendingImage& compile, const Variant& variant) const {
    try {
      const Image image = compile.get();
      require_not_redefined(variant, image);
      return device_.load(image).kernel(variant_kernel(problem_.kernel, variant));
    } catch (const Error& error) {
      // The template's arguments, or an #if, can rule a kernel out for some variants only.
      if (error.code() == ErrorCode::not_found) throw Error(ErrorCode::compile_failed, error.what());
      throw;
    }
  }

  /// Loads the variant, runs it once and checks it. If that fails, `result` says how.
  [[nodiscard]] std::optional<TimedWork> checked_work(std::size_t index, VariantResult& result) {
    result = {.variant = variants_[index], .max_registers = cap_of(options_, variants_[index])};
    const PendingImage compile = std::move(compiling_.extract(index).mapped());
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
    // A partly queued run must not overlap the next variant, or have its fault blamed on that variant.
    if (!checked && result.status != VariantStatus::faulted) blame(result, [&] { device_.synchronize(); });
    return checked;
  }

  const Device& device_;
  const TuningProblem& problem_;
  const TuningOptions& options_;
  std::span<const Variant> variants_;
  TuningKey key_;
  std::set<std::string> template_names_;
  Stream stream_;
  std::map<std::size_t, PendingImage> compiling_;
};

}  // namespace
}  // namespace detail

Tuning tune(const Device& device, const TuningProblem& problem, const TuningOptions& options) {
  detail::check_options(problem, options);
  const detail::SweepPlan plan = detail::plan_sweep(detail::enumerate_variants(options.vary, options.where),
                                                    {.max_variants = options.max_variants,
                                                     .has_time_limit = options.max_seconds > 0,
                                                     .seed = options.seed,
                                                     .shard = options.shard});
  detail::CallbackTester tester(device, problem, options, plan.all);
  detail::TuningStore store(problem.folder, tester.key());
  // Waits for the caller's uploads, so that a fault in its earlier work isn't blamed on a variant.
  device.synchronize();
  const detail::SweepOutcome outcome =
      run_sweep(plan,
                {.id = detail::sweep_id(plan.all, detail::method_of(options, plan.all)),
                 .resumes = options.resume,
                 .max_seconds = options.max_seconds,
                 .leaders = options.leaders,
                 .look_ahead = std::size_t{2} * detail::usable_cores(),
                 .on_result = options.progress},
                tester, store);
  return {.winner = detail::ready_to_load(device, problem, outcome.winner),
          .results = outcome.results,
          .untried = detail::untried(plan.all, outcome.results).size()};
}

std::optional<Tuned> find_tuned(const Device& device, const TuningProblem& problem, std::string* why_not) {
  const detail::TuningStore store(problem.folder, detail::key_on(device, problem));
  const std::optional<VariantResult> best = store.winner();
  if (why_not != nullptr) *why_not = best ? "" : store.why_no_winner();
  return detail::ready_to_load(device, problem, best);
}

}  // namespace cukload
