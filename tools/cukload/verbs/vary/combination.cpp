#include "verbs/vary/combination.hpp"

#include "job/build/compile_options.hpp"
#include "job/tune/variant_spec.hpp"
#include "options/argument_words.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

using detail::NameUse;

bool is_in_macro_value(const std::string& name, const job::JobSpec& spec) {
  return std::ranges::any_of(spec.build.compile.defines,
                             [&](const std::string& define) { return detail::mentions(define, name); });
}

bool is_template_argument(const std::string& name, const job::JobSpec& spec) {
  return std::ranges::any_of(
      spec.launches, [&](const job::LaunchSpec& launch) { return detail::mentions(launch.kernel.value_or(""), name); });
}

}  // namespace

NameUse use_in_sources(const std::string& name, const job::JobSpec& spec, const Compiler& compiler) {
  NameUse use = NameUse::none;
  for (const job::LaunchSpec& launch : spec.launches) {
    const job::JobSpec part = spec.part_in(launch.file);
    if (part.file.source() == nullptr) continue;
    const CompileOptions options = job::compile_options(part.file, part.build, part.launches, "");
    use = std::max(use, detail::use_of_name(name, part.file.input(), options, compiler));
  }
  return use;
}

VariedNames apply_combination(const Variant& variant, const Compiler& compiler, job::JobSpec& spec) {
  std::set<std::string> not_macros = job::template_parameters(spec, compiler);
  VariedNames names;
  for (const auto& [name, value] : variant.values) {
    if (std::ranges::count(spec.launches.front().arguments, name, &job::ArgumentSpec::name) != 0)
      detail::fail(ErrorCode::bad_option, "{} is given by both an argument and --vary; leave one out", name);
    const NameUse use = use_in_sources(name, spec, compiler);
    if (use == NameUse::mentioned || (use == NameUse::none && is_in_macro_value(name, spec))) continue;
    not_macros.insert(name);
    spec.offered.push_back(parse_argument(fmt::format("{}={}", name, value)));
    names.emplace(name, std::make_shared<bool>(is_template_argument(name, spec)));
  }
  spec = job::with_variant(std::move(spec), variant, not_macros);
  for (job::LaunchSpec& launch : spec.launches) {
    for (const auto& [name, was_used] : names) launch.names[name].was_used = was_used;
  }
  return names;
}

void require_used(const VariedNames& names, const job::Job& job) {
  for (const auto& [name, was_used] : names) {
    const auto takes_it = [&, &wanted = name](const job::Launch& launch) {
      return std::ranges::count(launch.plan.params, wanted, &job::Binding::name) != 0;
    };
    if (*was_used || std::ranges::any_of(job.launches, takes_it)) continue;
    detail::fail(ErrorCode::ambiguous, "--vary: {} has no parameter '{}', and no code or expression uses that name",
                 job.launches.front().kernel->signature(), name);
  }
}

}  // namespace cukload::cli
