#include "tune/variants.hpp"

#include "compile/signatures/template_parameters.hpp"
#include "options/spelling.hpp"
#include "setup/input_file.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "tuning/space.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

using detail::fail;

/// Splits at the commas outside brackets.
std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items(1);
  int depth = 0;
  // With no closing bracket, as in "1<<4,1<<5", `<` opens none.
  const bool has_angles = std::ranges::count(text, '<') == std::ranges::count(text, '>');
  for (const char c : text) {
    if (c == '(' || c == '{' || (c == '<' && has_angles)) ++depth;
    if (c == ')' || c == '}' || (c == '>' && has_angles)) --depth;
    if (c == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  for (std::string& item : items) item = std::string(detail::trim(item));
  return items;
}

TuningParameter read_parameter(const std::string& text, const Options& options) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) fail(ErrorCode::bad_option, "can't read '{}'; write --vary NAME=A,B,C", text);
  TuningParameter parameter{.name = text.substr(0, equals)};
  for (std::string& value : split_list(text.substr(equals + 1))) {
    if (value.empty()) fail(ErrorCode::bad_option, "--vary {} has an empty value", text);
    parameter.values.emplace_back(std::move(value));
  }
  const auto& defines = options.compile.defines;
  if (std::ranges::find(defines, parameter.name, macro_name) != defines.end()) {
    fail(ErrorCode::bad_option, "{} is given by both -D and --vary; leave one out", parameter.name);
  }
  return parameter;
}

bool holds(const std::string& condition, const Names& names) {
  try {
    return evaluate_integer(condition, names) != 0;
  } catch (const Error& error) {
    fail(ErrorCode::bad_option, "--where: {}", error.what());
  }
}

/// A kernel is found by its arguments' values, so "gemm<16,16/4>" has to become "gemm<16,4>".
std::string with_arithmetic_done(const std::string& kernel) {
  const std::size_t open = kernel.find('<');
  if (open == std::string::npos || !kernel.ends_with('>')) return kernel;
  std::vector<std::string> arguments = split_list(std::string_view(kernel).substr(open + 1, kernel.size() - open - 2));
  for (std::string& argument : arguments) {
    const bool is_arithmetic = argument.find_first_not_of("0123456789+-*/%() ") == std::string::npos;
    if (is_arithmetic && !argument.empty()) argument = std::to_string(evaluate_integer(argument, {}));
  }
  return fmt::format("{}<{}>", kernel.substr(0, open), detail::join(arguments, ","));
}

}  // namespace

std::vector<Variant> read_variants(const Options& options) {
  if (options.tune.vary.empty()) fail(ErrorCode::bad_option, "there is nothing to tune; give --vary NAME=A,B,C");
  std::vector<TuningParameter> parameters;
  parameters.reserve(options.tune.vary.size());
  for (const std::string& text : options.tune.vary) parameters.push_back(read_parameter(text, options));

  Names names;
  for (const std::string& argument : options.request.arguments) {
    if (detail::contains(argument, "=")) define(names, argument);
  }
  for (const std::string& macro : options.compile.defines) define(names, macro);
  return detail::enumerate_variants(parameters, [&](const Variant& variant) {
    for (const auto& [name, value] : variant.values) define(names, fmt::format("{}={}", name, value));
    return std::ranges::all_of(options.tune.where, [&](const std::string& where) { return holds(where, names); });
  });
}

std::set<std::string> template_parameters(const Options& options, const Compiler& compiler) {
  const std::string kernel = options.kernel.value_or("");
  if (!detail::contains(kernel, "<")) return {};
  const InputFile file(options.files.front(), options);
  if (file.source() == nullptr) return {};
  return detail::template_parameters(kernel, file.input(), file.compile_options(""), compiler);
}

Options with_variant(Options options, const Variant& variant, const std::set<std::string>& not_macros) {
  for (const auto& [name, value] : variant.values) {
    const std::string definition = fmt::format("{}={}", name, value);
    define(options.request.names, definition);
    if (!not_macros.contains(name)) options.compile.defines.push_back(definition);
  }
  if (options.kernel) options.kernel = with_arithmetic_done(detail::variant_kernel(*options.kernel, variant));
  return options;
}

}  // namespace cukload::cli
