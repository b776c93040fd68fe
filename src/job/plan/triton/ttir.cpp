#include "job/plan/triton/ttir.hpp"

#include "support/split.hpp"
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
  constexpr detail::ListSyntax syntax{.angles = detail::AngleBrackets::always, .has_quotes = true};
  const std::string_view rest = text.substr(found + head.size());
  const std::size_t end = detail::find_outside_brackets(rest, ")", syntax);
  if (end == std::string_view::npos) return {};
  std::vector<TtirParameter> params;
  for (const std::string_view param : detail::split_outside_brackets(rest.substr(0, end), ",", syntax)) {
    if (!param.empty()) params.push_back(read_parameter(param));
  }
  return params;
}

}  // namespace cukload::job
