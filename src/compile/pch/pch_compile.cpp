#include "compile/pch/pch_compile.hpp"

#include "compile/pch/pch_prefix.hpp"
#include "compile/workers/worker.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <utility>

namespace cukload::detail {
namespace {

/// A compile is slow from this much CPU time on, which doesn't depend on the machine's load. Reading even a small
/// precompiled header takes about a third of this time.
constexpr double slow_ms = 200;

/// 0, 8, 64, ...: the retries get rarer for a header that saves no time, doesn't fit, or is never reused.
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
    // A damaged header could cause false errors, so errors are reported only from a compile without the header.
    if (!with.pch_worked) entry_.drop();
    NvrtcResult without = executor_.compile(job_, {}, stop_).result;
    if (with.pch_worked && without.succeeded) entry_.drop();
    return without;
  }

private:
  NvrtcResult run_plain() {
    NvrtcRun plain = executor_.compile(job_, {}, stop_);
    if (plain.cpu_ms >= slow_ms) {
      // Read the history again, since another thread may have changed it.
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

  /// Compiles the prefix alone, which measures the cost of the headers and keeps the rest of the source out of the
  /// file.
  PchFile make_if_due() {
    if (!history_ || history_->wait > 0) return nullptr;
    const std::unique_lock making_lock(activity_.making, std::try_to_lock);
    std::optional<SideFileWriter> writer = making_lock ? entry_.begin() : std::nullopt;
    if (!writer) return nullptr;
    if (PchFile just_made = entry_.find()) return just_made;

    // Record the attempt first, so that a job which times out here doesn't repeat the attempt every time.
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

  /// Ignores errors, since the precompiled header may have caused them. A plain compile repeats any real error.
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
