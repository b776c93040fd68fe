#include "output/console.hpp"
#include "output/failure.hpp"
#include "output/protected_files.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/os/wall_clock.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "verbs/bench/units.hpp"
#include "verbs/shared/named_files.hpp"
#include "verbs/shared/session.hpp"
#include "verbs/verbs.hpp"
#include "verbs/watch/file_stamps.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>

namespace cukload::cli {
namespace {

struct WatchState {
  std::uint64_t round = 1;
  bool is_round_over = false;
  double began_at = 0;
  std::vector<std::string> saved{};
  FileStamps stamps{};
  RoundSummary before{};  ///< The last round's verdict, with the latest figures that any round had.

  static auto fields(auto& self) {
    return std::tie(self.round, self.is_round_over, self.began_at, self.saved, self.stamps, self.before);
  }
};

struct ComparedFigure {
  std::string what{};
  std::string before{};  ///< Empty if no earlier round had it.
  std::string now{};
};

std::vector<ComparedFigure> compare_rounds(const RoundSummary& before, const RoundSummary& now) {
  std::vector<ComparedFigure> figures{{.what = "verdict", .before = before.verdict, .now = now.verdict}};
  if (now.us > 0)
    figures.push_back(
        {.what = "time", .before = before.us > 0 ? duration_text(before.us) : "", .now = duration_text(now.us)});
  for (const KernelResources& kernel : now.kernels) {
    const auto old = std::ranges::find(before.kernels, kernel.kernel, &KernelResources::kernel);
    const bool is_known = old != before.kernels.end();
    const std::string of = now.kernels.size() > 1 ? " of " + kernel.kernel : "";
    figures.push_back({.what = "registers" + of,
                       .before = is_known ? std::to_string(old->registers) : "",
                       .now = std::to_string(kernel.registers)});
    figures.push_back({.what = "spills" + of,
                       .before = is_known ? detail::byte_size(old->spilled_bytes) : "",
                       .now = detail::byte_size(kernel.spilled_bytes)});
  }
  return figures;
}

void report_round(const WatchState& state, const RoundSummary& now, const Options& options, Json& document) {
  Json changes = Json::array();
  TableRows rows;
  for (const auto& [what, before, value] : compare_rounds(state.before, now)) {
    const bool has_changed = !before.empty() && before != value;
    if (has_changed) changes.push(Json().set("name", what).set("before", before).set("now", value));
    // A file's many kernels are listed only where they have changed.
    if (has_changed || now.kernels.size() <= 1 || !detail::contains(what, " of "))
      rows.push_back({what, has_changed ? fmt::format("{} -> {}", before, value) : value});
  }
  if (options.json) {
    Json json;
    json.set("round", state.round).set("saved", state.saved).set("verdict", now.verdict);
    document.set("watch", json.set("changes", std::move(changes))).print();
  } else {
    print_section(fmt::format("round {}{}", state.round,
                              state.saved.empty() ? "" : ", after " + detail::join(state.saved, ", ") + " changed"));
    print(table(rows) + "Waiting for a save; Ctrl-C ends this.\n\n");
  }
  if (std::fflush(stdout) != 0)
    detail::fail(ErrorCode::io, "can't write to standard output: {}", detail::system_message(errno));
}

void make_round(WatchState& state, const Options& options, Session& session, const Round& round) {
  // `--vary` may replace this process in the middle of the round.
  session.progress.watch = detail::pack(state);
  session.summary = {};
  forget_files();
  Json document = Json::document();
  const std::optional<Error> failure = failure_of([&] { round(options, session, document); }, options);
  if (failure && failure->code() == ErrorCode::unavailable) throw Error(*failure);
  RoundSummary& now = session.summary;
  if (failure) {
    report_failure(*failure, document);
    now.add_failure(*failure);
  } else if (options.dry_run) {
    now.verdict = "planned";
  }
  report_round(state, now, options, document);

  if (now.kernels.empty()) now.kernels = state.before.kernels;
  if (now.us == 0) now.us = state.before.us;
  state.before = now;
  state.is_round_over = true;
  state.stamps = stamps_for(session.inputs(), state.stamps, state.began_at);
  session.progress.watch = detail::pack(state);
  if (failure && options.vary.names.empty()) session.recover_from(failure->code());
}

void await_save(WatchState& state, Session& session) {
  while ((state.saved = wait_for_save(state.stamps, 0.25)).empty()) {
    // A header that was missing has no stamp to change.
    if (state.before.has_failed) state.stamps = stamps_for(session.inputs(), state.stamps, 0);
  }
}

}  // namespace

void watch(const Options& options, Session& session, const Round& round) {
  require_rereadable(options.files.front(), "--watch");
  WatchState state;
  if (!detail::unpack(session.progress.watch, state)) {
    static_cast<void>(job::KernelFile::open(options.files.front()));
    state = {.began_at = detail::wall_seconds(), .stamps = {stamp_of(options.files.front())}};
  }
  while (true) {
    if (!state.is_round_over) make_round(state, options, session, round);
    if (options.verb == Verb::bench) static_cast<void>(session.timer());
    if (options.verb != Verb::inspect) session.runner().prepare_to_compile();
    await_save(state, session);
    ++state.round;
    state.is_round_over = false;
    state.began_at = detail::wall_seconds();
  }
}

}  // namespace cukload::cli
