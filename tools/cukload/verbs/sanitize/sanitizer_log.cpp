#include "verbs/sanitize/sanitizer_log.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

using detail::contains;

constexpr std::string_view log_prefix = "=========";

std::optional<std::string_view> text_after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? std::nullopt : std::optional(text.substr(at + mark.size()));
}

/// Reads "scale(float *, int)+0x70 in /src/k.cu:5".
LoggedPlace read_place(std::string_view text) {
  const std::size_t in = text.find(" in ");
  const std::string_view function = text.substr(0, std::min(in, text.rfind("+0x", in)));
  LoggedPlace place{.function = std::string(function)};
  if (in == std::string_view::npos) return place;
  const std::string_view file = text.substr(in + 4);
  const std::size_t colon = file.rfind(':');
  if (colon == std::string_view::npos) return place;
  place.file = file.substr(0, colon);
  place.line = detail::leading_number<std::uint32_t>(file.substr(colon + 1));
  return place;
}

/// Reads "... Write access at k(float *)+0x90 in k.cu:8 [128 hazards]".
void add_racing_access(std::string_view line, LoggedError& error) {
  constexpr std::string_view mark = " access at ";
  const std::string_view before = line.substr(0, line.find(mark));
  error.places.push_back(read_place(line.substr(before.size() + mark.size())));
  error.places.back().access = detail::lower_case(before.substr(before.rfind(' ') + 1));
  error.is_race = true;
}

void add_detail(std::string_view line, LoggedError& error) {
  if (error.is_race && contains(line, " access at ")) {
    add_racing_access(line, error);
  } else if (line.starts_with("at ")) {
    error.places.push_back(read_place(line.substr(3)));
  } else if (const auto frame = text_after(line, "Device Frame:")) {
    error.places.push_back(read_place(detail::trim(*frame)));
  } else if (line.starts_with("by thread")) {
    error.thread = line.substr(3);
  } else if (line.starts_with("Address 0x") || line.starts_with("Access to 0x") || line.starts_with("Access at 0x")) {
    const std::string_view rest = line.substr(line.find("0x"));
    error.address = detail::parse_integer_literal(rest.substr(0, rest.find(' ')));
    error.is_misaligned = contains(line, "misaligned");
  }
}

bool is_remark(std::string_view heading) {
  constexpr std::array starts{"COMPUTE-SANITIZER", "Target application returned", "Error: process didn't terminate"};
  return std::ranges::any_of(starts, [&](const char* start) { return heading.starts_with(start); });
}

}  // namespace

SanitizerLog read_sanitizer_log(std::string_view text) {
  SanitizerLog log;
  for (std::string_view line : detail::split(text, '\n')) {
    if (!line.starts_with(log_prefix)) continue;
    const bool is_detail = line.substr(log_prefix.size()).starts_with("  ");
    line = detail::trim(line.substr(log_prefix.size()));
    if (line.empty() || is_remark(line)) continue;
    if (is_detail) {
      if (!log.errors.empty()) add_detail(line, log.errors.back());
    } else if (const auto summary = text_after(line, " SUMMARY: ")) {
      if (!log.count) log.count = detail::leading_number<std::uint64_t>(*summary);
    } else {
      LoggedError& error = log.errors.emplace_back(LoggedError{.heading = std::string(line)});
      if (contains(line, "Race reported between")) add_racing_access(line, error);
    }
  }
  // Whatever is about a kernel has a place.
  for (const LoggedError& error : log.errors) {
    if (error.places.empty()) log.complaints.push_back(error.heading);
  }
  std::erase_if(log.errors, [](const LoggedError& error) { return error.places.empty(); });
  return log;
}

}  // namespace cukload::cli
