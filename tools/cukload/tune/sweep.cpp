#include "tune/sweep.hpp"

#include "output/console.hpp"
#include "runtime/device_query.hpp"
#include "support/fail.hpp"
#include "support/os/cores.hpp"
#include "tune/identity.hpp"
#include "tune/report.hpp"
#include "tune/runner.hpp"
#include "tune/variants.hpp"
#include "tuning/ranking.hpp"
#include "tuning/space.hpp"
#include "tuning/store.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <set>

namespace cukload::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t leader_count = 5;
/// Variants that are queued for each compiler, so that none idles while the GPU is busy.
constexpr std::size_t queued_a_worker = 4;

/// Finds a variant's place in a list.
class Places {
public:
  explicit Places(const std::vector<Variant>& all) {
    for (std::size_t i = 0; i < all.size(); ++i) places_.emplace(detail::variant_id(all[i]), i);
  }

  [[nodiscard]] std::size_t of(const Variant& variant) const { return places_.at(detail::variant_id(variant)); }

  [[nodiscard]] std::vector<std::size_t> of(const std::vector<Variant>& variants) const {
    std::vector<std::size_t> places;
    places.reserve(variants.size());
    for (const Variant& variant : variants) places.push_back(of(variant));
    return places;
  }

private:
  std::map<std::string, std::size_t> places_;
};

std::vector<Variant> variants_at(const std::vector<Variant>& all, const std::vector<std::size_t>& places) {
  std::vector<Variant> variants;
  variants.reserve(places.size());
  for (const std::size_t place : places) variants.push_back(all[place]);
  return variants;
}

bool is_ok(const VariantResult& result) { return result.status == VariantStatus::ok; }

/// Whether the leaders were timed again, and nothing faster has come in since.
bool is_settled(const std::vector<VariantResult>& results) {
  const auto winner = detail::winner(results);
  return winner && std::ranges::none_of(results, [&](const VariantResult& result) {
           return is_ok(result) && result.us.p50 < winner->us.p50;
         });
}

/// Shards that end together take turns, so that they name one winner. Where the folder has no locks, each times the
/// leaders, and the last one's winner stands.
detail::Descriptor take_turn(const std::filesystem::path& folder) {
  detail::Descriptor file(::open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));  // NOLINT(*-vararg)
  if (file) ::flock(file.get(), LOCK_EX);
  return file;
}

class Sweep {
public:
  Sweep(const Options& options, const Agenda& agenda, int device)
      : options_(options),
        agenda_(agenda),
        runner_(options, device),
        places_(agenda.all),
        id_(detail::sweep_id(agenda.all, method_of(options))),
        outcome_{.gpu = detail::query_device(detail::device_at(device))},
        key_(key_of(options, outcome_.gpu, compiler_)),
        store_({}, key_) {}

  SweepResult run() && {
    resume();
    try_own();
    const detail::Descriptor turn = take_turn(store_.folder());
    std::vector<VariantResult> results = store_.results(id_);
    outcome_.untried = detail::untried(variants_at(agenda_.all, agenda_.chosen), results).size();
    if (outcome_.untried == 0 || options_.tune.max_seconds) conclude(results);
    outcome_.results = std::move(results);
    outcome_.folder = store_.folder();
    return std::move(outcome_);
  }

private:
  void resume() {
    const std::vector<VariantResult> stored = options_.tune.fresh ? std::vector<VariantResult>() : store_.results(id_);
    const bool any_is_ok = std::ranges::any_of(stored, is_ok);
    std::set<std::size_t> known;
    for (const VariantResult& result : stored) {
      // With nothing to show, the command line itself may be wrong, and the user should hear how.
      if (result.status == VariantStatus::cannot_launch && !any_is_ok) continue;
      known.insert(places_.of(result.variant));
      if (result.retimed && result.reason != passed_checks) demote(result);
      if (!is_ok(result) && result.status != VariantStatus::wrong) dont_run_.insert(places_.of(result.variant));
    }
    std::ranges::copy_if(agenda_.own, std::back_inserter(queue_), [&](std::size_t i) { return !known.contains(i); });
    outcome_.resumed = agenda_.own.size() - queue_.size();
  }

  /// Only a variant that is timed again can win, and it is checked again then.
  void demote(VariantResult result) {
    result.retimed = false;
    store_.append(id_, result);
  }

  void try_own() {
    if (queue_.empty()) return;
    progress_ = std::make_unique<SweepProgress>(queue_.size());
    // A new child may find, while it looks for the first variant that runs, that the queue's are none.
    while (!queue_.empty() && !is_out_of_time() && anchor() && !queue_.empty()) {
      const std::size_t variant = queue_.front();
      const Answer answer = runner_.ask({.errand = Errand::trial, .variants = {variant}, .upcoming = upcoming()});
      record(variant, answer);
    }
    progress_.reset();
  }

  [[nodiscard]] bool is_out_of_time() const {
    const auto& limit = options_.tune.max_seconds;
    return limit && outcome_.tried > 0 && Clock::now() - start_ > std::chrono::duration<double>(*limit);
  }

  [[nodiscard]] std::vector<std::size_t> upcoming() const {
    const std::size_t workers = options_.jobs > 0 ? static_cast<std::size_t>(options_.jobs) : detail::usable_cores();
    const auto count = static_cast<std::ptrdiff_t>(std::min(queue_.size(), workers * queued_a_worker));
    return {queue_.begin(), queue_.begin() + count};
  }

  /// Every child, of every shard, starts from the same variant: the first that runs. False if there is none.
  bool anchor() {
    for (const std::size_t variant : agenda_.chosen) {
      if (runner_.is_anchored() || (!queue_.empty() && is_out_of_time())) break;
      if (dont_run_.contains(variant)) continue;
      const Answer answer = runner_.ask({.errand = Errand::anchor, .variants = {variant}, .upcoming = upcoming()});
      if (answer.kind == Answer::Kind::done) {
        if (!outcome_.first && !answer.text.empty()) outcome_.warnings.push_back(answer.text);
        outcome_.first = agenda_.all[variant];
      } else {
        record(variant, answer);
      }
    }
    return runner_.is_anchored();
  }

  [[nodiscard]] VariantResult result_of(std::size_t variant, const Answer& answer, std::size_t index) const {
    VariantResult result{.variant = agenda_.all[variant], .status = answer.status, .reason = answer.text};
    if (answer.kind == Answer::Kind::done) {
      result.reason = passed_checks;
      result.us = distribution(answer.measured.at(index).samples_us);
      result.max_registers = answer.measured.at(index).max_registers;
    }
    return result;
  }

  /// The child reads the source as it goes, and what it compiled after an edit doesn't belong under this key.
  void require_same_key() const {
    if (key_of(options_, outcome_.gpu, compiler_).facts == key_.facts) return;
    detail::fail(ErrorCode::io, "{} or one of its inputs changed during the sweep; run it again",
                 options_.files.front());
  }

  void record(std::size_t variant, const Answer& answer) {
    const VariantResult result = result_of(variant, answer, 0);
    if (!is_ok(result) && !outcome_.first_failure) outcome_.first_failure.emplace(answer.code, answer.text);
    if (!is_ok(result) && result.status != VariantStatus::wrong) dont_run_.insert(variant);
    const auto queued = std::ranges::find(queue_, variant);
    if (queued == queue_.end()) return;  // It is another shard's.
    queue_.erase(queued);
    require_same_key();
    store_.append(id_, result);
    ++outcome_.tried;
    if (progress_) progress_->advance(result);
  }

  /// Nothing if no variant runs any more.
  std::vector<VariantResult> retime(const std::vector<std::size_t>& leaders) {
    std::vector<VariantResult> results;
    if (!anchor()) return results;
    const Answer answer = runner_.ask({.errand = Errand::retime, .variants = leaders});
    for (std::size_t i = 0; i < leaders.size(); ++i) {
      if (answer.kind == Answer::Kind::done || leaders.size() == 1) {
        results.push_back(result_of(leaders[i], answer, i));
        results.back().retimed = is_ok(results.back());
        if (answer.kind == Answer::Kind::done) warnings_[leaders[i]] = answer.measured.at(i).warnings;
      } else {
        // One of them failed this time, or they don't fit on the GPU together.
        std::ranges::move(retime({leaders[i]}), std::back_inserter(results));
      }
    }
    return results;
  }

  void conclude(std::vector<VariantResult>& results) {
    queue_.clear();
    bool is_due = !is_settled(results) || (outcome_.tried > 0 && agenda_.placement.shard.count == 1);
    std::vector<VariantResult> retimed;
    while (is_due) {
      std::vector<std::size_t> leaders;
      for (const auto& leader : detail::leaders(results, leader_count)) leaders.push_back(places_.of(leader.variant));
      if (leaders.empty()) return;
      retimed = retime(leaders);
      if (retimed.empty()) return;
      require_same_key();
      for (const VariantResult& result : retimed) {
        if (!is_ok(result)) store_.append(id_, result);
      }
      is_due = std::erase_if(retimed, std::not_fn(is_ok)) > 0 && retimed.empty();
      if (is_due) results = store_.results(id_);
    }
    // First, so that no winner is ever without its launch.
    save_launch(store_.folder(), key_, id_, options_);
    store_.conclude(id_, retimed);
    results = store_.results(id_);
    outcome_.winner = detail::winner(results);
    if (outcome_.winner)
      std::ranges::move(warnings_[places_.of(outcome_.winner->variant)], std::back_inserter(outcome_.warnings));
  }

  const Options& options_;
  const Agenda& agenda_;
  Clock::time_point start_ = Clock::now();
  Runner runner_;  ///< Before the rest, so that its child starts the driver while this process does.
  Compiler compiler_;
  Places places_;
  std::string id_;
  SweepResult outcome_;
  detail::TuningKey key_;
  detail::TuningStore store_;
  std::deque<std::size_t> queue_;
  std::set<std::size_t> dont_run_;
  std::map<std::size_t, std::vector<std::string>> warnings_;  ///< Of each leader.
  std::unique_ptr<SweepProgress> progress_;
};

}  // namespace

Agenda make_agenda(const Options& options) {
  Agenda agenda{.all = read_variants(options), .placement = read_placement(options)};
  const Places places(agenda.all);
  agenda.chosen = places.of(detail::sample_variants(agenda.all, options.tune.budget));
  std::ranges::sort(agenda.chosen);
  std::vector<Variant> own = detail::shard_variants(variants_at(agenda.all, agenda.chosen), agenda.placement.shard);
  // Wherever the time runs out, what was tried should be a fair sample.
  if (options.tune.max_seconds && !own.empty()) own = detail::sample_variants(std::move(own), 0);
  agenda.own = places.of(own);
  return agenda;
}

SweepResult run_sweep(const Options& options, const Agenda& agenda) {
  return Sweep(options, agenda, choose_device(agenda.placement, options)).run();
}

}  // namespace cukload::cli
