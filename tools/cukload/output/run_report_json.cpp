#include "job/values/summary.hpp"
#include "output/check_report.hpp"
#include "output/run_report.hpp"
#include "runtime/launch/launch_shape.hpp"

namespace cukload::cli {
namespace {

void add_coverage(const job::Coverage& coverage, Json& json) {
  json.set("written", coverage.written);
  json.set("share", coverage.count == 0 ? 0
                                        : static_cast<double>(coverage.written.value_or(coverage.touched)) /
                                              static_cast<double>(coverage.count));
  const std::optional<job::IndexRange>& gap = coverage.gap;
  json.set("gap", gap ? Json().set("start", gap->start).set("length", gap->length) : Json());
}

Json result_json(const job::ArrayResult& result) {
  const job::Array& data = result.data;
  const job::Summary summary = job::summarize(data);
  Json json;
  json.set("name", result.name).set("type", to_string(data.type())).set("shape", data.shape());
  json.set("count", data.count())
      .set("changed", result.coverage ? Json(result.coverage->touched) : Json())
      .set("first", summary.first);
  if (result.coverage) add_coverage(*result.coverage, json);
  json.set("min", summary.min).set("max", summary.max).set("nans", summary.nans).set("infinities", summary.infinities);
  if (result.requested != nullptr && result.requested->print) {
    Json values = Json::array();
    for (std::size_t i = 0; i < data.count(); ++i) values.push(data.at(i));
    json.set("values", std::move(values));
  }
  return json;
}

Json warm_up_json(const WarmUp& warm_up) {
  Json steps = Json::array();
  for (const WarmUpCost& cost : warm_up.steps) {
    Json step;
    step.set("step", to_string(cost.step)).set("ms", cost.ms);
    steps.push(step.set("reserved_bytes", cost.reserved_bytes).set("limit_bytes", cost.limit_bytes));
  }
  return Json().set("ms", warm_up.ms()).set("reserved_bytes", warm_up.reserved_bytes()).set("steps", std::move(steps));
}

}  // namespace

Json arguments_json(const job::Plan& plan) {
  Json arguments = Json::array();
  for (const job::Binding& param : plan.params) {
    arguments.push(Json()
                       .set("name", param.name)
                       .set("value", param.text)
                       .set("assumed", param.given == job::ValueSource::assumed));
  }
  return arguments;
}

void add_launch(const job::Launch& launch, const KernelInfo& kernel, const LaunchConfig& shape, Json& json) {
  json.set("file", launch.image.name()).set("kernel", kernel);
  json.set("grid", shape.grid).set("block", shape.block).set("shared_bytes", shape.shared_bytes);
  json.set("grid_counts_clusters", launch.kernel->grid_counts_clusters)
      .set("blocks", detail::blocks_in(shape.grid, *launch.kernel));
  json.set("cluster", shape.cluster).set("cooperative", shape.cooperative).set("dependent", shape.dependent);
  json.set("priority", shape.priority).set("carveout", shape.carveout);
  json.set("arguments", arguments_json(launch.plan)).set("assumptions", launch.plan.assumptions);
}

void add_report(const RunReport& report, Json& document) {
  const auto add_step = [&](std::size_t step, Json& json) {
    const RunReport own = report.at_step(step);
    const job::LaunchOutcome loaded =
        own.loaded() != nullptr ? *own.loaded() : job::LaunchOutcome{.kernel = *own.launch().kernel};
    add_launch(own.launch(), loaded.kernel, own.shape(), json);
    if (own.launch().warm_up) json.set("warm_up", loaded.warm_up ? warm_up_json(*loaded.warm_up) : Json());
  };
  const std::vector<job::Launch>& launches = report.job.launches;
  const job::Launch& launch = launches.front();
  const Origin& origin = launch.build->image.origin();
  const job::JobOutcome& outcome = report.outcome;
  add_step(0, document);
  document.set_origin(origin).set("device", launch.build->gpu);
  std::vector<std::string> notes = origin.notes;
  Json steps = Json::array();
  for (std::size_t step = 0; step < launches.size(); ++step) {
    notes.insert(notes.end(), launches[step].plan.notes.begin(), launches[step].plan.notes.end());
    Json json;
    add_step(step, json);
    steps.push(std::move(json));
  }
  if (launches.size() > 1) document.set("steps", std::move(steps));
  for (std::string& warning : report.warnings()) notes.push_back(std::move(warning));
  document.set("notes", notes).set("warnings", launch.image.warnings());
  document.set("launched", outcome.launched).set("output", outcome.output);

  document.set("buffers", Json::array_of(outcome.results.shown, result_json));
  document.set("checks", checks_json(outcome.checks)).set("costs", report.costs());
  if (const auto& later = outcome.later) {
    Json varied = Json::array();
    for (const auto& [name, count, max_difference] : later->varied)
      varied.push(Json().set("name", name).set("launches", count).set("max_difference", max_difference));
    Json json;
    json.set("count", later->count).set("launch_ms", later->launch_ms).set("wait_ms", later->wait_ms);
    document.set("later", json.set("varied", std::move(varied)));
  }
}

}  // namespace cukload::cli
