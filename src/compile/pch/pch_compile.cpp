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
  PchCompile(const NvrtcJob& job, Executor& site, PchCacheEntry& shelf, PchActivity& activity, const Stop& stop)
      : job_(job), site_(site), shelf_(shelf), activity_(activity), stop_(stop), note_(shelf.note()) {}

  NvrtcResult run() {
    const PchFile found = shelf_.find();
    const PchFile header = found ? found : make_if_due();
    if (!header) return run_plain();

    NvrtcRun with = attempt(job_, {.use = header->get()});
    if (with.pch_worked && with.result.succeeded) {
      ++activity_.used;
      if (found && (!note_ || note_->attempts != 0)) shelf_.set_note({});
      return std::move(with.result);
    }
    // A damaged header could make up errors, so only a compile without it may report any.
    if (!with.pch_worked) shelf_.drop();
    NvrtcResult without = site_.compile(job_, {}, stop_).result;
    if (with.pch_worked && without.succeeded) shelf_.drop();
    return without;
  }

private:
  NvrtcResult run_plain() {
    NvrtcRun plain = site_.compile(job_, {}, stop_);
    if (plain.cpu_ms >= slow_ms) {
      // Another thread may have got further meanwhile.
      std::optional<PchNote> note = shelf_.note();
      if (!note) {
        shelf_.set_note({});
      } else if (note->wait > 0) {
        --note->wait;
        shelf_.set_note(*note);
      }
    }
    return std::move(plain.result);
  }

  /// The prefix is compiled by itself, which tells what the headers cost and keeps the rest out of the file.
  PchFile make_if_due() {
    if (!note_ || note_->wait > 0) return nullptr;
    const std::unique_lock turn(activity_.making, std::try_to_lock);
    std::optional<FileSlot> slot = turn ? shelf_.begin() : std::nullopt;
    if (!slot) return nullptr;
    if (PchFile just_made = shelf_.find()) return just_made;

    // Noted first, so that a job whose deadline leaves no time for this doesn't meet it every time.
    const int attempts = note_->attempts + 1;
    shelf_.set_note({.attempts = attempts, .wait = wait_after(attempts)});
    const NvrtcJob prefix{.name = job_.name,
                          .code = std::string(leading_includes(job_.code)) + '\n',
                          .headers = job_.headers,
                          .options = job_.options,
                          .output = job_.output};
    const NvrtcRun made = attempt(prefix, {.create_at = slot->path()});
    PchFile header = made.pch_worked && made.result.succeeded && made.cpu_ms >= slow_ms ? shelf_.keep(*slot) : nullptr;
    if (header) {
      ++activity_.made;
    } else {
      shelf_.set_note({.attempts = attempts + 1, .wait = wait_after(attempts + 1)});
    }
    return header;
  }

  /// A failure may be the header's doing, so it is left for a plain compile to repeat.
  NvrtcRun attempt(const NvrtcJob& job, const PchStep& step) {
    try {
      return site_.compile(job, step, stop_);
    } catch (const Error& error) {
      stop_.check(describe_work(job));
      if (error.code() != ErrorCode::compiler_crashed) return {};
      shelf_.drop();
      throw WorkerLost(true);
    } catch (const std::bad_alloc&) {
      return {};
    }
  }

  const NvrtcJob& job_;
  Executor& site_;
  PchCacheEntry& shelf_;
  PchActivity& activity_;
  const Stop& stop_;
  std::optional<PchNote> note_;
};

}  // namespace

NvrtcResult compile_with_pch(const NvrtcJob& job, Executor& site, PchCacheEntry& shelf, PchActivity& activity,
                             const Stop& stop) {
  return PchCompile(job, site, shelf, activity, stop).run();
}

}  // namespace cukload::detail
