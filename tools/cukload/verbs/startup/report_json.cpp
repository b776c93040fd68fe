#include "output/trace/timeline.hpp"
#include "support/encoding.hpp"
#include "support/fail.hpp"
#include "verbs/startup/report.hpp"

#include <nlohmann/json.hpp>
#include <sys/wait.h>

namespace cukload::cli {
namespace {

constexpr const char* startup_kind = "cukload startup report";
constexpr std::size_t most_saved_costs = 30;

Json startup_cost_json(const job::StartupCost& cost) {
  Json json;
  json.set("phase", to_string(cost.phase)).set("start_ms", cost.start_ms).set("ms", cost.ms);
  if (!cost.note.empty()) json.set("note", cost.note);
  return json.set("late", cost.is_late);
}

Json startup_kernel_json(const job::StartupKernel& kernel) {
  Json json;
  json.set("name", kernel.name)
      .set("symbol", kernel.symbol)
      .set("module", kernel.module)
      .set("load_ms", kernel.load_ms);
  json.set("first_launch_ms", kernel.first_launch_ms).set("later_launch_ms", kernel.later_launch_ms);
  return json.set("launches", kernel.launches).set("late", kernel.is_late);
}

Json process_json(const job::ProcessAccount& process) {
  Json json;
  json.set("pid", process.pid)
      .set("command", process.command)
      .set("start_ms", process.start_ms)
      .set("wall_ms", process.wall_ms);
  json.set("module_loading", process.module_loading.empty() ? Json() : Json(process.module_loading));
  json.set("costs", Json::array_of(process.costs, startup_cost_json));
  return json.set("kernels", Json::array_of(process.kernels, startup_kernel_json));
}

Json totals_json(const StartupTotals& totals) {
  Json phases = Json::parse("{}");
  for (const auto& [phase, ms] : totals.phases) phases.set(phase, ms);
  return Json().set("start_ms", totals.start_ms).set("late_ms", totals.late_ms).set("phases", std::move(phases));
}

}  // namespace

void add_startup(const StartupReport& report, const Options& options, Json& document) {
  const int ending = report.run.ending;
  document.set("kind", startup_kind).set("wall_ms", report.wall_ms()).set("ready_ms", report.ready_ms());
  document.set("command", options.program.command);
  document.set("status", WIFEXITED(ending) ? Json(WEXITSTATUS(ending)) : Json());
  document.set("signal", WIFSIGNALED(ending) ? Json(WTERMSIG(ending)) : Json());
  document.set("totals", totals_json(report.totals()));
  if (report.baseline) document.set("baseline", totals_json(*report.baseline));
  std::vector<SummedCost> largest = report.largest_costs();
  largest.resize(std::min(largest.size(), most_saved_costs));
  document.set(
      "largest", Json::array_of(largest, [&](const SummedCost& cost) -> Json {
        Json json;
        json.set("phase", to_string(cost.phase)).set("title", cost_title(cost.phase, cost.note)).set("ms", cost.ms);
        return json.set("advice", startup_advice(cost, report));
      }));
  document.set("late", Json::array_of(report.late_calls(), [](const auto& late) -> Json {
                 return startup_cost_json(late.second).set("pid", late.first);
               }));
  document.set("unseen", blind_spots(report.run)).set("processes", Json::array_of(report.run.processes, process_json));
}

StartupTotals read_startup_totals(const std::filesystem::path& file) {
  using Saved = nlohmann::json;
  const auto refuse = [&](std::string_view why) {
    detail::fail(ErrorCode::bad_option, "{} can't be a baseline: {}. Write one with --save-result", file.string(), why);
  };
  // Only the totals are needed, and deep nesting would overflow the stack when a value is copied.
  const auto is_shallow = [](int depth, Saved::parse_event_t /*event*/, const Saved& /*value*/) { return depth < 4; };
  const Saved saved = Saved::parse(detail::decode_text(detail::read_file(file)), is_shallow, false);
  if (!saved.is_object() || saved.value("kind", Saved()) != startup_kind) refuse("it is not a saved report of startup");
  if (const Saved format = saved.value("format", Saved()); format != 1)
    refuse(fmt::format("its format is {}, and this cukload reads 1", format.dump()));
  StartupTotals totals;
  try {
    saved.at("totals").at("start_ms").get_to(totals.start_ms);
    saved.at("totals").at("late_ms").get_to(totals.late_ms);
    saved.at("totals").at("phases").get_to(totals.phases);
  } catch (const Saved::exception&) {
    refuse("its totals are missing or damaged");
  }
  return totals;
}

std::string startup_trace(const StartupReport& report) {
  std::vector<Slice> slices;
  if (const auto ready_ms = report.ready_ms())
    slices.push_back({.track = "program",
                      .category = "start",
                      .name = "until ready",
                      .ms = *ready_ms,
                      .details = Json().set("late", false)});
  for (const job::ProcessAccount& process : report.run.processes) {
    const auto add = [&](const job::StartupCost& cost) {
      slices.push_back({.track = fmt::format("process {}", process.pid),
                        .category = std::string(to_string(cost.phase)),
                        .name = cost_title(cost.phase, cost.note),
                        .start_ms = cost.start_ms,
                        .ms = cost.ms,
                        .details = Json().set("late", cost.is_late)});
    };
    for (const job::StartupCost& call : process.calls) add(call);
    for (const job::StartupCost& cost : process.costs) {
      using enum job::StartupPhase;
      if (cost.phase == before_cuda || cost.phase == other || cost.phase == running) add(cost);
    }
  }
  return timeline_text(slices, Json().set("wall_ms", report.wall_ms()));
}

}  // namespace cukload::cli
