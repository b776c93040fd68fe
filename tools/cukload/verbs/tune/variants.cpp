#include "verbs/tune/variants.hpp"

#include "job/tune/variant_spec.hpp"
#include "options/spelling.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "tuning/space.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

using detail::fail;

TuningParameter read_parameter(const std::string& text, const std::vector<std::string>& defines) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) fail(ErrorCode::bad_option, "can't read '{}'; write --vary NAME=A,B,C", text);
  TuningParameter parameter{.name = text.substr(0, equals)};
  for (std::string& value : job::split_values(text.substr(equals + 1))) {
    if (value.empty()) fail(ErrorCode::bad_option, "--vary {} has an empty value", text);
    parameter.values.emplace_back(std::move(value));
  }

  if (std::ranges::find(defines, parameter.name, macro_name) != defines.end()) {
    fail(ErrorCode::bad_option, "{} is given by both -D and --vary; leave one out", parameter.name);
  }
  return parameter;
}

bool holds(const std::string& condition, const job::NameTable& names) {
  try {
    return job::evaluate_integer(condition, names) != 0;
  } catch (const Error& error) {
    fail(ErrorCode::bad_option, "--where: {}", error.what());
  }
}

}  // namespace

std::vector<Variant> read_variants(const VaryOptions& vary, const job::JobSettings& settings) {
  if (vary.names.empty()) fail(ErrorCode::bad_option, "there is nothing to tune; give --vary NAME=A,B,C");
  const std::vector<std::string>& defines = settings.build.compile.defines;
  std::vector<TuningParameter> parameters;
  parameters.reserve(vary.names.size());
  for (const std::string& text : vary.names) parameters.push_back(read_parameter(text, defines));

  job::NameTable names;
  for (const job::ArgumentSpec& argument : settings.launch.arguments) {
    if (!argument.name.empty()) job::define(names, job::text_of(argument));
  }
  for (const std::string& macro : defines) job::define(names, macro);
  return detail::enumerate_variants(parameters, [&](const Variant& variant) {
    for (const auto& [name, value] : variant.values) job::define(names, fmt::format("{}={}", name, value));
    return std::ranges::all_of(vary.where, [&](const std::string& where) { return holds(where, names); });
  });
}

}  // namespace cukload::cli
