#include "job/plan/ttir.hpp"

#include "support/decimal.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::job {
namespace {

/// `%n: i32 {tt.divisibility = 16 : i32} loc("n")`.
TtirParameter read_parameter(std::string_view text) {
  constexpr std::string_view mark = "tt.divisibility = ";
  const std::string_view rest = detail::trim(text.substr(text.find(':') + 1));
  TtirParameter param{.type = rest.substr(0, rest.find(' '))};
  if (const std::size_t at = rest.find(mark); at != std::string_view::npos)
    param.divisor = std::max<std::uint64_t>(1, detail::leading_number<std::uint64_t>(rest.substr(at + mark.size())));
  return param;
}

}  // namespace

std::vector<TtirParameter> read_ttir_parameters(std::string_view text, std::string_view kernel) {
  const std::string head = fmt::format("tt.func public @{}(", kernel);
  const std::size_t found = text.find(head);
  if (found == std::string_view::npos) return {};
  std::vector<TtirParameter> params;
  std::size_t start = found + head.size();
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t at = start; at < text.size(); ++at) {
    const std::string_view c = text.substr(at, 1);
    is_quoted = is_quoted != (c == "\"");
    if (is_quoted) continue;
    depth += int{detail::contains("(<{[", c)} - int{detail::contains(")>}]", c)};
    if (depth > 0 || (depth == 0 && c != ",")) continue;
    if (at > start) params.push_back(read_parameter(text.substr(start, at - start)));
    if (depth < 0) return params;
    start = at + 1;
  }
  return {};
}

}  // namespace cukload::job
