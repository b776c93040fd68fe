#include "compile/pch/pch_compile.hpp"

#include "compile/workers/worker.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace cukload::detail {
namespace {

/// Precompiling a quick compile's prefix costs as much as one more compile, and saves a tenth of each.
constexpr int quick_compiles_to_wait = 3;

/// 0, 8, 64, ...: the retries get rarer for a header that saves no time, doesn't fit, or is never reused.
int wait_after(int attempts) { return attempts <= 1 ? 0 : 1 << (3 * (std::min(attempts, 6) - 1)); }

class PchCompile {
public:
  PchCompile(const PchPrefixes& prefixes, const PchEntries& entries, Executor& executor, PchActivity& activity,
             const Stop& stop)
      : prefixes_(prefixes), entries_(entries), executor_(executor), activity_(activity), stop_(stop) {}

  PchOutcome run() {
    bool may_make = true;
    for (std::size_t index = entries_.size(); index-- > 0;) {
      std::optional<PchHistory> history = entries_[index] ? entries_[index]->history() : std::nullopt;
      if (!history) continue;
      PchFile header = history->prefix_ms > 0 ? entries_[index]->find() : nullptr;
      if (header) {
        if (history->attempts != 0) {
          history->attempts = history->wait = 0;
          entries_[index]->set_history(*history);
        }
      } else if (history->wait == 0 && std::exchange(may_make, false)) {
        header = make(index, *history);
      } else if (std::exchange(history->prefix_ms, 0) > 0) {
        entries_[index]->set_history(*history);
      }
      if (header) return run_with(index, *header, *history);
    }
    return {.run = executor_.compile(prefixes_.whole_job(), {}, stop_)};
  }

private:
  PchOutcome run_with(std::size_t index, const Descriptor& header, PchHistory history) {
    PchCacheEntry& entry = *entries_[index];
    std::vector<std::string> left_out;
    const auto use_header = [&] {
      return attempt(prefixes_.job_to_use(prefixes_.all()[index], history.is_quoted, left_out), {.use = header.get()},
                     entry);
    };
    NvrtcRun with = use_header();
    if (with.result.succeeded &&
        std::ranges::any_of(left_out, [&](const std::string& name) { return contains(with.result.log, name); })) {
      history.is_quoted = true;
      entry.set_history(history);
      with = use_header();
    }
    if (with.pch_worked && with.result.succeeded) {
      ++activity_.used;
      const bool is_still_slow = with.cpu_ms >= std::max(history.prefix_ms, history.compile_ms) / 2;
      return {.run = std::move(with), .first_promising = is_still_slow ? index + 1 : entries_.size()};
    }

    // A damaged header could cause false errors, so errors are reported only from a compile without the header.
    if (!with.pch_worked) entry.drop();
    NvrtcRun without = executor_.compile(prefixes_.whole_job(), {}, stop_);
    if (with.pch_worked && without.result.succeeded) {
      entry.drop();
      postpone(index, history.attempts + 2);
    }
    return {.run = std::move(without), .first_promising = entries_.size()};
  }

  /// Compiles the prefix alone, which measures the cost of the headers and keeps the rest of the source out of the
  /// file.
  PchFile make(std::size_t index, PchHistory& history) {
    PchCacheEntry& entry = *entries_[index];
    const std::unique_lock making_lock(activity_.making, std::try_to_lock);
    std::optional<SideFileWriter> writer = making_lock ? entry.begin() : std::nullopt;
    if (!writer) return nullptr;
    if (PchFile just_made = entry.find()) return just_made;

    // Record the attempt first, so that a job which times out here doesn't repeat the attempt every time.
    history.wait = wait_after(++history.attempts);
    history.prefix_ms = 0;
    entry.set_history(history);

    const NvrtcRun made = attempt(prefixes_.job_to_make(prefixes_.all()[index]), {.create_at = writer->path()}, entry);
    const bool saves_time = made.cpu_ms >= std::min(slow_compile_ms, history.compile_ms / 2);
    PchFile header = made.pch_worked && made.result.succeeded && saves_time ? entry.keep(*writer) : nullptr;
    if (!header) {
      postpone(index, history.attempts + 1);
      return nullptr;
    }
    ++activity_.made;
    history.prefix_ms = made.cpu_ms;
    entry.set_history(history);
    return header;
  }

  /// Postpones the shorter prefixes too, or each of the next compiles would try one of them.
  void postpone(std::size_t last, int attempts) {
    for (std::size_t index = 0; index <= last; ++index) {
      std::optional<PchHistory> history = entries_[index] ? entries_[index]->history() : std::nullopt;
      if (!history || (index < last && history->prefix_ms > 0)) continue;
      if (index == last) history->attempts = attempts;
      history->wait = std::max(history->wait, index == last ? wait_after(attempts) : wait_after(2) - 1);
      history->prefix_ms = 0;
      entries_[index]->set_history(*history);
    }
  }

  /// Ignores errors, since the precompiled header may have caused them. A plain compile repeats any real error.
  NvrtcRun attempt(const NvrtcJob& job, const PchStep& step, PchCacheEntry& entry) {
    try {
      return executor_.compile(job, step, stop_);
    } catch (const Error& error) {
      stop_.check(describe_work(job));
      if (error.code() != ErrorCode::compiler_crashed) return {};
      entry.drop();
      throw WorkerLost(true);
    } catch (const std::bad_alloc&) {
      return {};
    }
  }

  const PchPrefixes& prefixes_;
  const PchEntries& entries_;
  Executor& executor_;
  PchActivity& activity_;
  const Stop& stop_;
};

}  // namespace

PchOutcome compile_with_pch(const PchPrefixes& prefixes, const PchEntries& entries, Executor& executor,
                            PchActivity& activity, const Stop& stop) {
  return PchCompile(prefixes, entries, executor, activity, stop).run();
}

void note_compile(const PchOutcome& outcome, const PchEntries& entries) {
  const double cpu_ms = outcome.run.cpu_ms;
  for (const std::unique_ptr<PchCacheEntry>& entry : std::span(entries).subspan(outcome.first_promising)) {
    if (!entry) continue;
    std::optional<PchHistory> history = entry->history();
    if (!history) {
      entry->set_history({.wait = cpu_ms >= slow_compile_ms ? 0 : quick_compiles_to_wait, .compile_ms = cpu_ms});
    } else if (history->wait > 0) {
      --history->wait;
      entry->set_history(*history);
    }
  }
}

}  // namespace cukload::detail
