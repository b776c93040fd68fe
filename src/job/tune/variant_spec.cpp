#include "job/tune/variant_spec.hpp"

#include "compile/signatures/template_parameters.hpp"
#include "job/build/compile_options.hpp"
#include "support/split.hpp"
#include "support/text.hpp"
#include "tuning/space.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cukload::job {
namespace {

/// A kernel is found by its arguments' values, so "gemm<16,16/4>" has to become "gemm<16,4>".
std::string with_arithmetic_done(const std::string& kernel) {
  const std::size_t open = kernel.find('<');
  if (open == std::string::npos || !kernel.ends_with('>')) return kernel;
  std::vector<std::string> arguments =
      split_values(std::string_view(kernel).substr(open + 1, kernel.size() - open - 2));
  for (std::string& argument : arguments) {
    const bool is_arithmetic = argument.find_first_not_of("0123456789+-*/%() ") == std::string::npos;
    if (is_arithmetic && !argument.empty()) argument = std::to_string(evaluate_integer(argument, {}));
  }
  return fmt::format("{}<{}>", kernel.substr(0, open), detail::join(arguments, ","));
}

}  // namespace

std::vector<std::string> split_values(std::string_view text) {
  using enum detail::AngleBrackets;
  // With no closing bracket, as in "1<<4,1<<5", `<` opens none.
  const bool has_angles = std::ranges::count(text, '<') == std::ranges::count(text, '>');
  const auto items = detail::split_outside_brackets(text, ",", {.angles = has_angles ? always : never});
  return {items.begin(), items.end()};
}

std::set<std::string> template_parameters(const JobSpec& spec, const Compiler& compiler) {
  std::set<std::string> names;
  for (const LaunchSpec& launch : spec.launches) {
    const std::string kernel = launch.kernel.value_or("");
    const JobSpec part = spec.part_in(launch.file);
    if (part.file.source() == nullptr || !detail::contains(kernel, "<")) continue;
    names.merge(detail::template_parameters(kernel, part.file.input(),
                                            compile_options(part.file, part.build, part.launches, ""), compiler));
  }
  return names;
}

JobSpec with_variant(JobSpec spec, const Variant& variant, const std::set<std::string>& template_names) {
  for (const auto& [name, value] : variant.values) {
    const std::string definition = fmt::format("{}={}", name, value);
    for (LaunchSpec& launch : spec.launches) define(launch.names, definition);
    if (!template_names.contains(name)) spec.build.compile.defines.push_back(definition);
  }
  for (LaunchSpec& launch : spec.launches) {
    if (launch.kernel) launch.kernel = with_arithmetic_done(detail::variant_kernel(*launch.kernel, variant));
  }
  return spec;
}

}  // namespace cukload::job
