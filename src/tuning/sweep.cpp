#include "tuning/sweep.hpp"

#include "support/phase_timer.hpp"
#include "tuning/ranking.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <iterator>
#include <set>
#include <utility>

namespace cukload::detail {
namespace {

/// Whether the leaders were timed again, and nothing faster has come in since.
bool is_settled(const std::vector<VariantResult>& results) {
  const auto best = winner(results);
  return best && std::ranges::none_of(results, [&](const VariantResult& result) {
           return is_ok(result) && result.us.p50 < best->us.p50;
         });
}

/// Shards that end together take turns, so that they name one winner. Where the folder has no locks, each times the
/// leaders, and the last one's winner stands.
Descriptor lock_folder(const std::filesystem::path& folder) {
  Descriptor file(::open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));  // NOLINT(*-vararg)
  if (file) ::flock(file.get(), LOCK_EX);
  return file;
}

class Sweep {
public:
  Sweep(const SweepPlan& plan, const SweepOptions& options, VariantTester& tester, TuningStore& store)
      : plan_(plan), options_(options), tester_(tester), store_(store), index_(plan.all) {}

  SweepOutcome run() && {
    resume();
    try_own();
    const bool is_shared = options_.ending == SweepEnding::last_shard;
    const Descriptor lock = is_shared ? lock_folder(store_.folder()) : Descriptor();
    outcome_.results = store_.results(options_.id);
    outcome_.untried = untried(plan_.variants_at(plan_.chosen), outcome_.results).size();
    if (!is_shared || outcome_.untried == 0 || options_.max_seconds > 0) conclude();
    return std::move(outcome_);
  }

private:
  void resume() {
    const std::vector<VariantResult> stored =
        options_.resumes ? store_.results(options_.id) : std::vector<VariantResult>();
    const bool any_is_ok = std::ranges::any_of(stored, is_ok);
    std::set<std::size_t> known;
    for (VariantResult result : stored) {
      // If no variant ran, the launch itself may be wrong. Trying again shows the caller the error.
      if (result.status == VariantStatus::cannot_launch && !any_is_ok) continue;
      known.insert(index_.of(result.variant));
      note_if_unrunnable(result);
      // Demotes a leader that passed other checks. To win, it must then be checked and timed again.
      if (std::exchange(result.retimed, false) && result.reason != options_.passed_mark)
        store_.append(options_.id, result);
    }
    std::ranges::copy_if(plan_.own, std::back_inserter(queue_), [&](std::size_t i) { return !known.contains(i); });
    total_ = queue_.size();
    outcome_.resumed = plan_.own.size() - total_;
  }

  void note_if_unrunnable(const VariantResult& result) {
    if (!is_ok(result) && result.status != VariantStatus::wrong) unrunnable_.insert(index_.of(result.variant));
  }

  void try_own() {
    if (!queue_.empty() && options_.on_start) options_.on_start(total_);
    // The search for a baseline records failures, which may empty the queue.
    while (!queue_.empty() && !is_out_of_time() && find_baseline() && !queue_.empty()) {
      const std::size_t variant = queue_.front();
      record(variant, tester_.try_variant(variant, upcoming()));
    }
    queue_.clear();
  }

  [[nodiscard]] bool is_out_of_time() const {
    return options_.max_seconds > 0 && outcome_.tried > 0 && now_ms() - start_ms_ >= options_.max_seconds * 1000;
  }

  [[nodiscard]] std::vector<std::size_t> upcoming() const {
    return {queue_.begin(), queue_.begin() + static_cast<std::ptrdiff_t>(std::min(queue_.size(), options_.look_ahead))};
  }

  /// Gives the tester its baseline: the first sampled variant that runs, so all shards get the same one. Returns false
  /// if no variant runs.
  bool find_baseline() {
    for (const std::size_t variant : plan_.chosen) {
      if (!tester_.needs_baseline() || (!queue_.empty() && is_out_of_time())) break;
      if (unrunnable_.contains(variant)) continue;
      VariantTrial trial = tester_.take_baseline(variant, upcoming());
      if (is_ok(trial.result)) {
        if (!outcome_.baseline) outcome_.warnings = std::move(trial.warnings);
        outcome_.baseline = plan_.all[variant];
      } else {
        record(variant, std::move(trial));
      }
    }
    return !tester_.needs_baseline();
  }

  void record(std::size_t variant, VariantTrial trial) {
    VariantResult& result = trial.result;
    if (is_ok(result)) result.reason = options_.passed_mark;
    if (!is_ok(result) && !outcome_.first_failure) outcome_.first_failure.emplace(trial.code, result.reason);
    note_if_unrunnable(result);
    const auto queued = std::ranges::find(queue_, variant);
    if (queued == queue_.end()) return;  // The variant is another shard's.
    queue_.erase(queued);
    tester_.require_same_source();
    store_.append(options_.id, result);
    ++outcome_.tried;
    if (options_.on_result) options_.on_result(result, outcome_.tried, total_);
    tester_.require_usable_after(result);
  }

  [[nodiscard]] std::vector<std::size_t> current_leaders() const {
    std::vector<VariantResult> results = store_.results(options_.id);
    if (options_.ending == SweepEnding::each_call && plan_.shard.count > 1) {
      const std::set<std::size_t> own(plan_.own.begin(), plan_.own.end());
      std::erase_if(results, [&](const VariantResult& result) { return !own.contains(index_.of(result.variant)); });
    }
    std::vector<std::size_t> indices;
    for (const VariantResult& leader : leaders(results, options_.leaders)) indices.push_back(index_.of(leader.variant));
    return indices;
  }

  /// Returns nothing if no variant runs any more. A fault can cost the tester its baseline at any step.
  std::vector<VariantTrial> retime(std::span<const std::size_t> group) {
    if (!find_baseline()) return {};
    std::vector<VariantTrial> trials = tester_.retime(group);
    if (!trials.empty()) return trials;
    for (const std::size_t& variant : group) {
      if (!find_baseline()) return {};
      std::ranges::move(tester_.retime({&variant, 1}), std::back_inserter(trials));
    }
    return trials;
  }

  /// Checks the leaders again, since their results may come from an earlier process. The next fastest variant replaces
  /// a leader that fails.
  std::vector<VariantTrial> retime_leaders() {
    for (std::vector<std::size_t> group = current_leaders(); !group.empty(); group = current_leaders()) {
      std::vector<VariantTrial> trials = retime(group);
      tester_.require_same_source();
      if (std::ranges::all_of(trials, is_ok, &VariantTrial::result)) return trials;
      for (const VariantTrial& trial : trials) {
        if (is_ok(trial.result)) continue;
        store_.append(options_.id, trial.result);
        tester_.require_usable_after(trial.result);
      }
    }
    return {};
  }

  void conclude() {
    const bool is_shared = options_.ending == SweepEnding::last_shard;
    const bool is_due = !is_shared || !is_settled(outcome_.results) || (outcome_.tried > 0 && plan_.shard.count == 1);
    const std::vector<VariantTrial> trials = is_due ? retime_leaders() : std::vector<VariantTrial>();
    // A sweep in which nothing ran may only have been mistyped, so it leaves an earlier sweep's winner in force.
    const bool concludes = !is_shared || !is_due || !trials.empty();
    if (concludes) {
      std::vector<VariantResult> retimed;
      std::ranges::transform(trials, std::back_inserter(retimed), &VariantTrial::result);
      for (VariantResult& result : retimed) result.reason = options_.passed_mark;
      if (options_.before_concluding) options_.before_concluding();
      store_.conclude(options_.id, retimed);
    }
    outcome_.results = store_.results(options_.id);
    if (concludes) outcome_.winner = winner(outcome_.results);
    for (const VariantTrial& trial : trials) {
      if (!outcome_.winner || index_.of(trial.result.variant) != index_.of(outcome_.winner->variant)) continue;
      std::ranges::copy(trial.warnings, std::back_inserter(outcome_.warnings));
    }
  }

  const SweepPlan& plan_;
  const SweepOptions& options_;
  VariantTester& tester_;
  TuningStore& store_;
  VariantIndex index_;
  double start_ms_ = now_ms();
  SweepOutcome outcome_;
  std::deque<std::size_t> queue_;
  std::size_t total_ = 0;
  std::set<std::size_t> unrunnable_;
};

}  // namespace

SweepOutcome run_sweep(const SweepPlan& plan, const SweepOptions& options, VariantTester& tester, TuningStore& store) {
  return Sweep(plan, options, tester, store).run();
}

}  // namespace cukload::detail
