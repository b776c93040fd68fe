#include "output/check_report.hpp"

#include "output/console.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

namespace cukload::cli {
namespace {

std::string tolerance_text(const job::Tolerance& tolerance) {
  if (tolerance == job::Tolerance{}) return "compared exactly";
  return fmt::format("rtol {:g}, atol {:.3g}", tolerance.rtol, tolerance.atol);
}

Json mismatch_json(const job::Mismatch& mismatch) {
  Json json;
  json.set("index", mismatch.index).set("coordinates", mismatch.coordinates);
  json.set("actual", mismatch.actual).set("expected", mismatch.expected);
  return json;
}

Json check_json(const job::Check& check) {
  const job::Comparison& found = check.comparison;
  Json json;
  json.set("name", check.name).set("reference", check.reference).set("passed", check.passed());
  json.set("count", found.count).set("mismatches", found.mismatches).set("unexpected_nans", found.unexpected_nans);
  json.set("worst", found.worst ? mismatch_json(*found.worst) : Json()).set("max_difference", found.max_difference);
  json.set("rtol", found.tolerance.rtol).set("atol", found.tolerance.atol);
  json.set("zeros_would_pass", found.zeros_would_pass).set("relative_error", found.relative_error);
  json.set("unwritten", check.unwritten).set("launch", check.launch);
  return json;
}

}  // namespace

std::string check_text(const job::Check& check) {
  const job::Comparison& found = check.comparison;
  const std::string numbers = detail::counted(found.count, "number");
  const std::string reference = detail::one_line(check.reference);
  std::string terms = tolerance_text(found.tolerance);
  if (found.max_difference > 0) terms += fmt::format("; largest difference {:.3g}", found.max_difference);
  if (found.relative_error > 0) terms += fmt::format(", relative error {:.3g}", found.relative_error);
  if (check.passed()) return fmt::format("  passed  {} matches {} in {} ({})\n", check.name, reference, numbers, terms);

  std::string text = fmt::format("  FAILED  {} ({})\n", detail::one_line(job::failure_text(check)), terms);
  if (!found.worst) return text;
  const job::Mismatch& worst = *found.worst;
  text +=
      fmt::format("          worst: {}{} is {}, expected {}\n", check.name,
                  job::place_text(worst.index, worst.coordinates), to_string(worst.actual), to_string(worst.expected));
  if (found.unexpected_nans > 0) {
    text += fmt::format("          {}\n", detail::counted(found.unexpected_nans, "unexpected NaN"));
  }
  return text;
}

void print_checks(std::span<const job::Check> checks) {
  if (checks.empty()) return;
  print_section("checks");
  for (const job::Check& check : checks) print(check_text(check));
  for (const std::string& warning : job::weak_checks(checks)) print_diagnostic("warning", warning);
}

Json checks_json(std::span<const job::Check> checks) { return Json::array_of(checks, check_json); }

}  // namespace cukload::cli
