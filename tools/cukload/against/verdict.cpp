#include "against/verdict.hpp"

#include "check/check_report.hpp"
#include "output/console.hpp"
#include "run/report.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

std::vector<std::string> names_where(const Verdict& verdict, bool passed) {
  std::vector<std::string> names;
  for (const Check& check : verdict.checks) {
    if (check.passed() == passed) names.push_back(check.name);
  }
  return names;
}

std::vector<std::string> summary_row(const ReferenceJob& reference, const Verdict* verdict) {
  if (verdict == nullptr) return {reference.label, "no result", ""};
  if (verdict->checks.empty()) return {reference.label, "nothing compared", ""};
  if (const auto failed = names_where(*verdict, false); !failed.empty()) {
    return {reference.label, "DIFFERS", "in " + detail::join(failed, ", ")};
  }
  double largest = 0;
  for (const Check& check : verdict->checks) largest = std::max(largest, check.comparison.max_difference);
  return {
      reference.label, "agrees",
      fmt::format("in {}; the largest difference is {:.3g}", detail::join(names_where(*verdict, true), ", "), largest)};
}

LaunchConfig shape_of(const ReferenceJob& reference, const Verdict* verdict) {
  return verdict != nullptr && verdict->shape ? *verdict->shape : planned_shape(reference.job);
}

void print_reference(const ReferenceJob& reference, const Verdict* verdict) {
  const Job& job = reference.job;
  print("\n");
  print_heading("against " + job.kernel->signature());
  std::vector<std::vector<std::string>> rows{{"from", reference.build.description}};
  for (auto& row : launch_rows(job, shape_of(reference, verdict))) rows.push_back(std::move(row));
  if (!reference.inherited.empty()) rows.push_back({"inherited", detail::join(reference.inherited, " ")});
  for (const std::string& note : job.plan.notes) rows.push_back({"note", note});
  if (verdict != nullptr && !verdict->unpaired.empty()) {
    rows.push_back({"left out", detail::join(verdict->unpaired, ", ") + ", which only one of the two has"});
  }
  print(table(rows));
  if (verdict == nullptr) return;
  for (const Check& check : verdict->checks) print(check_text(check));
}

const Verdict* verdict_at(std::span<const Verdict> verdicts, std::size_t index) {
  return index < verdicts.size() ? &verdicts[index] : nullptr;
}

}  // namespace

void print_references(std::span<const ReferenceJob> references, std::span<const Verdict> verdicts) {
  std::vector<std::vector<std::string>> summary;
  for (std::size_t i = 0; i < references.size(); ++i) {
    print_reference(references[i], verdict_at(verdicts, i));
    summary.push_back(summary_row(references[i], verdict_at(verdicts, i)));
  }
  if (verdicts.empty()) return;
  print("\n");
  print_heading("references");
  print(table(summary));
}

Json references_json(std::span<const ReferenceJob> references, std::span<const Verdict> verdicts) {
  Json list = Json::array();
  for (std::size_t i = 0; i < references.size(); ++i) {
    const ReferenceJob& reference = references[i];
    const Plan& plan = reference.job.plan;
    const Verdict* verdict = verdict_at(verdicts, i);
    const LaunchConfig shape = shape_of(reference, verdict);
    Json json;
    json.set("name", reference.label).set("file", reference.build.name).set("kernel", *reference.job.kernel);
    json.set("grid", shape.grid).set("block", shape.block).set("shared_bytes", shape.shared_bytes);
    json.set("arguments", arguments_json(plan)).set("inherited", reference.inherited);
    json.set("assumptions", plan.assumptions).set("notes", plan.notes);
    const Verdict none;
    const Verdict& known = verdict != nullptr ? *verdict : none;
    json.set("checks", checks_json(known.checks)).set("left_out", known.unpaired);
    list.push(json.set("agrees", known.checks.empty() ? Json() : Json(known.agrees())));
  }
  return list;
}

void require_agreement(const Job& checked, std::span<const ReferenceJob> references,
                       std::span<const Verdict> verdicts) {
  std::vector<std::string> disagreements;
  std::vector<std::string> causes;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const std::string& label = references[i].label;
    const std::vector<Check>& checks = verdicts[i].checks;
    for (const std::string& warning : weak_checks(checks)) print_diagnostic("warning", warning);
    if (checks.empty()) causes.push_back(nothing_compared(label));
    std::vector<std::string> differing;
    for (const Check& check : checks) {
      if (check.comparison.mismatches > 0 && check.launch == 1) {
        differing.push_back(check.name);
      } else if (!check.passed()) {
        causes.push_back(failure_text(check));
      }
    }
    if (!differing.empty()) disagreements.push_back(fmt::format("from {} in {}", label, detail::join(differing, ", ")));
  }
  if (!disagreements.empty())
    causes.insert(causes.begin(),
                  fmt::format("{} differs {}", checked.kernel->name, detail::join(disagreements, "; ")));
  if (!causes.empty()) detail::fail(ErrorCode::check_failed, "{}", detail::join(causes, "; "));
}

}  // namespace cukload::cli
