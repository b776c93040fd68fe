#include "verbs/vary/combination.hpp"

#include "compile/signatures/name_uses.hpp"
#include "job/build/compile_options.hpp"
#include "job/tune/variant_spec.hpp"
#include "options/argument_words.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

using detail::NameUse;

NameUse use_in_sources(const std::string& name, const job::JobSpec& spec, const Compiler& compiler) {
  NameUse use = NameUse::none;
  for (const job::LaunchSpec& launch : spec.launches) {
    const job::JobSpec part = spec.part_in(launch.file);
    if (part.file.source() == nullptr) continue;
    const CompileOptions options = job::compile_options(part.file, part.build, part.launches, "");
    use = std::max(use, detail::use_of_name(name, part.file.input(), options, compiler));
    for (const Input& linked : options.link) use = std::max(use, detail::use_of_name(name, linked, options, compiler));
  }
  return use;
}

/// Whether a word of the command uses the name, as in `x=rand:size`.
bool is_used_in_words(const std::string& name, const Options& options) {
  for (std::size_t i = 2; i < options.words.size(); ++i) {
    const std::string& word = options.words[i];
    if (word == "--vary" || word == "--where") {
      ++i;
    } else if (!word.starts_with("--vary=") && !word.starts_with("--where=") && word != options.files.front() &&
               detail::mentions(word, name)) {
      return true;
    }
  }
  return false;
}

}  // namespace

void apply_combination(const Variant& variant, const Options& options, const Compiler& compiler, job::JobSpec& spec) {
  std::set<std::string> not_macros = job::template_parameters(spec, compiler);
  for (const auto& [name, value] : variant.values) {
    std::vector<job::ArgumentSpec>& typed = spec.launches.front().arguments;
    if (std::ranges::count(typed, name, &job::ArgumentSpec::name) != 0)
      detail::fail(ErrorCode::bad_option, "{} is given by both an argument and --vary; leave one out", name);
    const NameUse use = use_in_sources(name, spec, compiler);
    if (use == NameUse::mentioned) continue;
    not_macros.insert(name);
    const job::ArgumentSpec argument = parse_argument(fmt::format("{}={}", name, value));
    // A name that nothing else uses must be a parameter, or else every combination would be the same.
    const bool is_in_formulas = is_used_in_words(name, options);
    (is_in_formulas ? spec.offered : typed).push_back(argument);
  }
  spec = job::with_variant(std::move(spec), variant, not_macros);
}

}  // namespace cukload::cli
