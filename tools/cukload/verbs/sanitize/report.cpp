#include "verbs/sanitize/report.hpp"

#include <cukload/source.hpp>

#include "output/console.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload::cli {
namespace {

/// Empty if the file can't be read.
std::string source_line(const LoggedPlace& place) {
  std::error_code ignored;
  if (place.line == 0 || !std::filesystem::is_regular_file(place.file, ignored)) return {};
  try {
    const Source source = Source::file(place.file);
    const std::vector<std::string_view> lines = detail::split(source.code(), '\n');
    return place.line <= lines.size() ? std::string(detail::trim(lines[place.line - 1])) : "";
  } catch (const Error&) {
    return {};
  }
}

std::string place_name(const LoggedPlace& place) {
  return place.line == 0 ? place.function + ", which has no line information"
                         : fmt::format("{}:{}", place.file, place.line);
}

Json finding_json(const SanitizerFinding& finding) {
  const auto place_json = [](const LoggedPlace& place) -> Json {
    const bool has_line = place.line != 0;
    Json json;
    json.set("file", has_line ? Json(place.file) : Json()).set("line", has_line ? Json(place.line) : Json());
    json.set("function", place.function).set("source", source_line(place));
    return json.set("access", place.access.empty() ? Json() : Json(place.access));
  };
  Json json;
  json.set("tool", finding.tool).set("what", finding.what).set("kernel", finding.kernel).set("buffer", finding.buffer);
  json.set("places", Json::array_of(finding.places, place_json));
  return json.set("example", finding.example).set("reports", finding.reports);
}

}  // namespace

std::string findings_text(std::span<const SanitizerFinding> findings) {
  std::string text;
  for (const SanitizerFinding& finding : findings) {
    text += fmt::format("  FAILED  {}, in {}: {}\n", finding.tool, finding.kernel, finding.what);
    TableRows rows;
    for (const LoggedPlace& place : finding.places)
      rows.push_back({place_name(place) + (place.access.empty() ? "" : " (" + place.access + ')'), source_line(place)});
    text += table(rows, "          ");
    if (!finding.example.empty())
      text += fmt::format("          {}{}\n", finding.reports > 1 ? "for example, " : "", finding.example);
  }
  return text;
}

void print_sanitizer_report(const SanitizerReport& report) {
  if (report.tools.empty()) return;
  print_section("sanitizer");
  print(report.findings.empty() ? "  passed  " + detail::join(report.tools, ", ") + '\n'
                                : findings_text(report.findings));
  if (report.is_cut_short)
    print("  There were too many reports to read them all. A smaller size may show other bugs.\n");
}

Json sanitizer_json(const SanitizerReport& report) {
  Json json;
  json.set("tools", report.tools).set("findings", Json::array_of(report.findings, finding_json));
  return json.set("cut_short", report.is_cut_short);
}

void require_no_findings(const SanitizerReport& report) {
  if (report.findings.empty()) return;
  const SanitizerFinding& first = report.findings.front();
  detail::fail(ErrorCode::check_failed, "compute-sanitizer found {}; {}: {}",
               detail::counted(report.findings.size(), "bug"), place_name(first.places.front()), first.what);
}

}  // namespace cukload::cli
