#include "source/host_headers/header_scan.hpp"

#include "source/text_patterns.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

bool begins_line(std::string_view text, std::size_t at) {
  while (at > 0 && (text[at - 1] == ' ' || text[at - 1] == '\t')) --at;
  return at == 0 || text[at - 1] == '\n';
}

/// Thrust names some headers through a macro for the folder of its host or device system.
void add_named_header(const HeaderName& header, std::vector<HeaderName>& headers) {
  if (!header.name.starts_with("__THRUST_")) {
    headers.push_back(header);
    return;
  }
  const std::string rest(std::ranges::find(header.name, '/'), header.name.end());
  for (const char* system : {"thrust/system/cpp", "thrust/system/cuda"})
    headers.push_back({.name = system + rest, .is_angled = true});
}

void add_probes(std::string_view operand, std::vector<HeaderName>& headers) {
  for (const std::string_view mark : {"has_include", "HAS_INCLUDE"}) {
    for (auto at = operand.find(mark); at != std::string_view::npos; at = operand.find(mark, at + 1)) {
      const std::string_view rest(std::ranges::find(operand.substr(at), '('), operand.end());
      if (auto header = rest.empty() ? std::nullopt : parse_header_name(trim(rest.substr(1))))
        headers.push_back(std::move(*header));
    }
  }
}

}  // namespace

std::vector<DirectiveLine> directive_lines(std::string_view text) {
  std::vector<DirectiveLine> lines;
  for (std::size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
    if (!begins_line(text, at)) continue;
    std::size_t end = at + 1;
    while (end < text.size() && (text[end] != '\n' || text[end - 1] == '\\')) ++end;
    const std::string_view whole = text.substr(at, end - at);
    const std::string_view line = trim(whole.substr(1));
    const std::string_view name = leading_word(line);
    lines.push_back({.name = name, .operand = trim(line.substr(name.size())), .text = whole});
    at += whole.size() - 1;
  }
  return lines;
}

std::vector<HeaderName> mentioned_headers(std::string_view text) {
  std::vector<HeaderName> headers;
  for (const DirectiveLine& line : directive_lines(text)) {
    std::string_view operand = line.operand;
    if (line.name == "define") operand = trim({std::ranges::find_if_not(operand, is_word), operand.end()});
    std::optional<HeaderName> header = parse_header_name(operand);
    // A macro's string is seldom a header's name.
    const bool is_header = line.name.starts_with("include") || (line.name == "define" && header && header->is_angled);
    if (header && is_header) add_named_header(*header, headers);
    if (!is_header) add_probes(operand, headers);
  }
  return headers;
}

}  // namespace cukload::detail
