#include "verbs/tune/child_tester.hpp"

#include "runtime/device_query.hpp"
#include "support/fail.hpp"
#include "support/os/threads.hpp"
#include "tuning/space.hpp"
#include "verbs/shared/open_job.hpp"
#include "verbs/tune/report.hpp"
#include "verbs/tune/storage_key.hpp"
#include "verbs/tune/trial_process.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace cukload::cli {
namespace {

using detail::VariantTrial;

/// Variants that are queued for each compiler, so that none idles while the GPU is busy.
constexpr std::size_t queued_a_worker = 4;

class ChildTester : public detail::VariantTester {
public:
  ChildTester(const Options& options, std::span<const Variant> variants, int device)
      : options_(options),
        variants_(variants),
        child_(options, device),
        gpu_(detail::query_device(detail::device_at(device))),
        key_(current_key()) {}

  [[nodiscard]] const DeviceInfo& gpu() const noexcept { return gpu_; }
  [[nodiscard]] const detail::TuningKey& key() const noexcept { return key_; }

  [[nodiscard]] bool needs_baseline() const override { return !child_.has_baseline(); }

  VariantTrial take_baseline(std::size_t variant, std::span<const std::size_t> upcoming) override {
    const TrialReply reply = ask(RequestKind::baseline, {&variant, 1}, upcoming);
    VariantTrial trial = trial_of(variant, reply, 0);
    if (reply.kind == TrialReply::Kind::done && !reply.text.empty()) trial.warnings = {reply.text};
    return trial;
  }

  VariantTrial try_variant(std::size_t variant, std::span<const std::size_t> upcoming) override {
    return trial_of(variant, ask(RequestKind::trial, {&variant, 1}, upcoming), 0);
  }

  std::vector<VariantTrial> retime(std::span<const std::size_t> variants) override {
    const TrialReply reply = ask(RequestKind::retime, variants, {});
    // Either one of the variants failed this time, or they don't fit on the GPU together.
    if (reply.kind != TrialReply::Kind::done && variants.size() > 1) return {};
    std::vector<VariantTrial> trials;
    trials.reserve(variants.size());
    for (std::size_t i = 0; i < variants.size(); ++i) trials.push_back(trial_of(variants[i], reply, i));
    return trials;
  }

  void require_same_source() const override {
    if (current_key().facts == key_.facts) return;
    detail::fail(ErrorCode::io, "{} or one of its inputs changed during the sweep; run it again",
                 options_.files.front());
  }

private:
  [[nodiscard]] detail::TuningKey current_key() const { return key_of(open_job(options_), gpu_, compiler_); }

  TrialReply ask(RequestKind kind, std::span<const std::size_t> variants, std::span<const std::size_t> upcoming) {
    return child_.ask(
        {.kind = kind, .variants = {variants.begin(), variants.end()}, .upcoming = {upcoming.begin(), upcoming.end()}});
  }

  [[nodiscard]] VariantTrial trial_of(std::size_t variant, const TrialReply& reply, std::size_t index) const {
    VariantTrial trial{.result = {.variant = variants_[variant], .status = reply.status, .reason = reply.text},
                       .code = reply.code};
    if (index >= reply.timed.size()) return trial;
    trial.result.us = distribution(reply.timed[index].samples_us);
    trial.result.max_registers = reply.timed[index].max_registers;
    trial.warnings = reply.timed[index].warnings;
    return trial;
  }

  const Options& options_;
  std::span<const Variant> variants_;
  TrialProcess child_;  ///< Declared early, so that the child starts its driver while this process does.
  Compiler compiler_;
  DeviceInfo gpu_;
  detail::TuningKey key_;
};

}  // namespace

SweepReport sweep_in_child(const Options& options, const detail::SweepPlan& plan, int device) {
  ChildTester tester(options, plan.all, device);
  detail::TuningStore store({}, tester.key());
  const std::string id = detail::sweep_id(plan.all, method_of(options));
  const std::size_t workers = options.jobs > 0 ? static_cast<std::size_t>(options.jobs) : detail::usable_cores();
  std::unique_ptr<SweepProgress> progress;
  // What a function reads is known only once it has run, so its earlier verdicts may be out of date.
  const bool is_shared = plan.shard.count > 1 || !options.tune.merges.empty();
  const bool has_function =
      std::ranges::any_of(options.against, [](const auto& each) { return each.function.has_value(); });
  const detail::SweepOptions rules{
      .id = id,
      .ending = detail::SweepEnding::last_shard,
      .resumes = !options.tune.fresh && (is_shared || !has_function),
      .max_seconds = options.tune.max_seconds.value_or(0),
      .look_ahead = workers * queued_a_worker,
      .passed_mark = std::string(passed_checks),
      .on_start = [&](std::size_t total) { progress = std::make_unique<SweepProgress>(total); },
      .on_result = [&](const VariantResult& result, std::size_t /*done*/,
                       std::size_t /*total*/) { progress->advance(result); },
      // First, so that no winner is ever without its launch.
      .before_concluding = [&] { save_launch(store.folder(), tester.key(), id, options.settings.launch); }};
  return {.gpu = tester.gpu(), .folder = store.folder(), .outcome = run_sweep(plan, rules, tester, store)};
}

}  // namespace cukload::cli
