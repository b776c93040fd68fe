#include "output/reference_report.hpp"

#include "job/plan/launch_limits.hpp"
#include "options/spelling.hpp"
#include "output/check_report.hpp"
#include "output/console.hpp"
#include "output/explain.hpp"
#include "output/run_report.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

std::vector<std::string> names_where(const job::ReferenceVerdict& verdict, bool passed) {
  std::vector<std::string> names;
  for (const job::Check& check : verdict.checks) {
    if (check.passed() == passed) names.push_back(check.name);
  }
  return names;
}

std::vector<std::string> summary_row(const job::ReferenceJob& reference, const job::ReferenceVerdict* verdict) {
  if (verdict == nullptr) return {reference.label, "no result", ""};
  if (verdict->checks.empty()) return {reference.label, "nothing compared", ""};
  if (const auto failed = names_where(*verdict, false); !failed.empty()) {
    return {reference.label, "DIFFERS", "in " + detail::join(failed, ", ")};
  }
  double largest = 0;
  for (const job::Check& check : verdict->checks) largest = std::max(largest, check.comparison.max_difference);
  return {
      reference.label, "agrees",
      fmt::format("in {}; the largest difference is {:.3g}", detail::join(names_where(*verdict, true), ", "), largest)};
}

LaunchConfig shape_of(const job::ReferenceJob& reference, const job::ReferenceVerdict* verdict, std::size_t step) {
  return verdict != nullptr ? verdict->shapes.at(step) : job::planned_shape(reference.job.launches.at(step));
}

std::vector<std::string> inherited_options(const job::ReferenceJob& reference) {
  std::vector<std::string> options;
  options.reserve(reference.inherited.size());
  for (const auto& [name, value] : reference.inherited)
    options.push_back("--" + name + (value.empty() ? "" : ' ' + shell_quoted(value)));
  return options;
}

void print_reference(const job::ReferenceJob& reference, const job::ReferenceVerdict* verdict) {
  const std::vector<job::Launch>& launches = reference.job.launches;
  print_section("against " + (launches.size() == 1 ? launches.front().kernel->signature() : reference.label));
  TableRows rows;
  for (std::size_t step = 0; step < launches.size(); ++step) {
    const job::Launch& launch = launches[step];
    if (launches.size() > 1) rows.push_back({fmt::format("step {}", step + 1), launch.kernel->signature()});
    if (step == 0 || launch.build != launches[step - 1].build) rows.push_back({"from", describe_build(*launch.build)});
    for (auto& row : launch_rows(launch, shape_of(reference, verdict, step))) rows.push_back(std::move(row));
    if (!reference.inherited.empty()) rows.push_back({"inherited", detail::join(inherited_options(reference), " ")});
    for (const std::string& note : launch.plan.notes) rows.push_back({"note", note});
  }
  if (verdict != nullptr && !verdict->unpaired.empty()) {
    rows.push_back({"left out", detail::join(verdict->unpaired, ", ") + ", which only one of the two has"});
  }
  print(table(rows));
  if (verdict == nullptr) return;
  for (const job::Check& check : verdict->checks) print(check_text(check));
}

void add_launches(const job::ReferenceJob& reference, const job::ReferenceVerdict* verdict, Json& json) {
  const std::vector<job::Launch>& launches = reference.job.launches;
  std::vector<std::string> notes;
  std::vector<Json> steps(launches.size());
  for (std::size_t step = 0; step < launches.size(); ++step) {
    add_launch(launches[step], *launches[step].kernel, shape_of(reference, verdict, step), steps[step]);
    notes.insert(notes.end(), launches[step].plan.notes.begin(), launches[step].plan.notes.end());
  }
  add_launch(launches.front(), *launches.front().kernel, shape_of(reference, verdict, 0), json);
  json.set("file", reference.job.build().file.name())
      .set("inherited", inherited_options(reference))
      .set("notes", notes);
  if (launches.size() > 1) json.set("steps", steps);
}

const job::ReferenceVerdict* verdict_at(std::span<const job::ReferenceVerdict> verdicts, std::size_t index) {
  return index < verdicts.size() ? &verdicts[index] : nullptr;
}

}  // namespace

void print_references(std::span<const job::ReferenceJob> references, std::span<const job::ReferenceVerdict> verdicts) {
  TableRows summary;
  for (std::size_t i = 0; i < references.size(); ++i) {
    print_reference(references[i], verdict_at(verdicts, i));
    summary.push_back(summary_row(references[i], verdict_at(verdicts, i)));
  }
  if (verdicts.empty()) return;
  print_section("references");
  print(table(summary));
}

Json references_json(std::span<const job::ReferenceJob> references, std::span<const job::ReferenceVerdict> verdicts) {
  Json list = Json::array();
  for (std::size_t i = 0; i < references.size(); ++i) {
    const job::ReferenceJob& reference = references[i];
    const job::ReferenceVerdict* verdict = verdict_at(verdicts, i);
    Json json;
    json.set("name", reference.label).set("is_python", reference.function != nullptr);
    if (reference.has_kernels()) add_launches(reference, verdict, json);
    const job::ReferenceVerdict none;
    const job::ReferenceVerdict& known = verdict != nullptr ? *verdict : none;
    json.set("checks", checks_json(known.checks)).set("left_out", known.unpaired);
    list.push(json.set("agrees", known.checks.empty() ? Json() : Json(known.agrees())));
  }
  return list;
}

void require_agreement(const job::Job& checked, std::span<const job::ReferenceJob> references,
                       std::span<const job::ReferenceVerdict> verdicts) {
  std::vector<std::string> disagreements;
  std::vector<std::string> causes;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const std::string& label = references[i].label;
    const std::vector<job::Check>& checks = verdicts[i].checks;
    for (const std::string& warning : job::weak_checks(checks)) print_diagnostic("warning", warning);
    if (checks.empty()) causes.push_back(job::nothing_compared(label));
    std::vector<std::string> differing;
    for (const job::Check& check : checks) {
      if (check.comparison.mismatches > 0 && check.launch == 1) {
        differing.push_back(check.name);
      } else if (!check.passed()) {
        causes.push_back(job::failure_text(check));
      }
    }
    if (!differing.empty()) disagreements.push_back(fmt::format("from {} in {}", label, detail::join(differing, ", ")));
  }
  if (!disagreements.empty())
    causes.insert(causes.begin(), fmt::format("{} differs {}", checked.name(), detail::join(disagreements, "; ")));
  const char* const advice = checked.capture ? ". Numbers of an unknown type are compared exactly; if the kernel may "
                                               "round differently, as with atomics, give --type NAME=f32"
                                             : "";
  if (!causes.empty()) detail::fail(ErrorCode::check_failed, "{}{}", detail::join(causes, "; "), advice);
}

}  // namespace cukload::cli
