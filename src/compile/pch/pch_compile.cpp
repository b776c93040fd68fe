#include "compile/pch/pch_compile.hpp"

#include "compile/pch/pch_prefix.hpp"
#include "compile/workers/worker.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <utility>

namespace cukload::detail {
namespace {

/// Processor time, which a busy machine doesn't stretch. Reading a header back takes about a third of this
/// however little it holds.
constexpr double slow_ms = 200;

/// 0, 8, 64, ...: headers that don't pay, don't fit or never get used again are tried ever more rarely.
int wait_after(int attempts) { return attempts <= 1 ? 0 : 1 << (3 * (std::min(attempts, 6) - 1)); }

class PchCompile {
public:
  PchCompile(const NvrtcJob& job, Executor& executor, PchCacheEntry& entry, PchActivity& activity, const Stop& stop)
      : job_(job), executor_(executor), entry_(entry), activity_(activity), stop_(stop), history_(entry.history()) {}

  NvrtcResult run() {
    const PchFile found = entry_.find();
    const PchFile header = found ? found : make_if_due();
    if (!header) return run_plain();

    NvrtcRun with = attempt(job_, {.use = header->get()});
    if (with.pch_worked && with.result.succeeded) {
      ++activity_.used;
      if (found && (!history_ || history_->attempts != 0)) entry_.set_history({});
      return std::move(with.result);
    }
    // A damaged header could make up errors, so only a compile without it may report any.
    if (!with.pch_worked) entry_.drop();
    NvrtcResult without = executor_.compile(job_, {}, stop_).result;
    if (with.pch_worked && without.succeeded) entry_.drop();
    return without;
  }

private:
  NvrtcResult run_plain() {
    NvrtcRun plain = executor_.compile(job_, {}, stop_);
    if (plain.cpu_ms >= slow_ms) {
      // Another thread may have got further meanwhile.
      std::optional<PchHistory> history = entry_.history();
      if (!history) {
        entry_.set_history({});
      } else if (history->wait > 0) {
        --history->wait;
        entry_.set_history(*history);
      }
    }
    return std::move(plain.result);
  }

  /// The prefix is compiled by itself, which tells what the headers cost and keeps the rest out of the file.
  PchFile make_if_due() {
    if (!history_ || history_->wait > 0) return nullptr;
    const std::unique_lock making_lock(activity_.making, std::try_to_lock);
    std::optional<SideFileWriter> writer = making_lock ? entry_.begin() : std::nullopt;
    if (!writer) return nullptr;
    if (PchFile just_made = entry_.find()) return just_made;

    // Noted first, so that a job whose deadline leaves no time for this doesn't meet it every time.
    const int attempts = history_->attempts + 1;
    entry_.set_history({.attempts = attempts, .wait = wait_after(attempts)});
    const NvrtcJob prefix{.name = job_.name,
                          .code = std::string(leading_includes(job_.code)) + '\n',
                          .headers = job_.headers,
                          .options = job_.options,
                          .output = job_.output};
    const NvrtcRun made = attempt(prefix, {.create_at = writer->path()});
    PchFile header =
        made.pch_worked && made.result.succeeded && made.cpu_ms >= slow_ms ? entry_.keep(*writer) : nullptr;
    if (header) {
      ++activity_.made;
    } else {
      entry_.set_history({.attempts = attempts + 1, .wait = wait_after(attempts + 1)});
    }
    return header;
  }

  /// A failure may be the header's doing, so it is left for a plain compile to repeat.
  NvrtcRun attempt(const NvrtcJob& job, const PchStep& step) {
    try {
      return executor_.compile(job, step, stop_);
    } catch (const Error& error) {
      stop_.check(describe_work(job));
      if (error.code() != ErrorCode::compiler_crashed) return {};
      entry_.drop();
      throw WorkerLost(true);
    } catch (const std::bad_alloc&) {
      return {};
    }
  }

  const NvrtcJob& job_;
  Executor& executor_;
  PchCacheEntry& entry_;
  PchActivity& activity_;
  const Stop& stop_;
  std::optional<PchHistory> history_;
};

}  // namespace

NvrtcResult compile_with_pch(const NvrtcJob& job, Executor& executor, PchCacheEntry& entry, PchActivity& activity,
                             const Stop& stop) {
  return PchCompile(job, executor, entry, activity, stop).run();
}

}  // namespace cukload::detail
