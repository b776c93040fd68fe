#include "compile/build_key.hpp"

#include "compile/choice_names.hpp"
#include "source/embedding.hpp"
#include "source/host_headers/real_headers.hpp"
#include "support/hash.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// A list as one value. If joining the words would be ambiguous, the value is a digest instead.
std::string list_value(const std::vector<std::string>& words) {
  const bool is_plain =
      std::ranges::none_of(words, [](const std::string& word) { return word.empty() || contains(word, ";"); });
  return is_plain ? join(words, "; ") : ";" + sha256(pack(words));
}

std::string switches_value(const CompileOptions& options) {
  std::vector<std::string> words{
      fmt::format("-std={}", options.standard.empty() ? default_standard : options.standard)};
  if (options.line_info) words.emplace_back("-lineinfo");
  if (options.debug) words.emplace_back("-G");
  if (options.fast_math) words.emplace_back("--use_fast_math");
  if (options.lto) words.emplace_back("--lto");
  if (options.max_registers != 0) words.push_back(fmt::format("-maxrregcount={}", options.max_registers));
  return list_value(words);
}

/// The key doesn't identify the nvcc installation. `Dependencies` checks that at each hit.
std::string compiler_value(std::span<const Unit> units, CompilerChoice choice) {
  std::vector<std::string> words;
  for (const Unit& unit : units) {
    if (unit.tree() == nullptr) continue;
    words.push_back(fmt::format("{} with g++ {}{}", name_of(choice), host_compiler_version(),
                                unit.settings().standard.empty() ? "" : " and no extensions"));
    std::ranges::copy(unit.settings().host_flags, std::back_inserter(words));
    for (const HidingHeader& header : unit.tree()->hiding_headers) words.push_back("your own " + header.name);
  }
  return words.empty() ? "none" : list_value(words);
}

/// Adds these options only when they are set, because stored tuning results are looked up by the same facts.
void add_rare_options(const CompileOptions& options, const CompileSettings& settings, std::vector<Fact>& facts) {
  if (options.dialect != Dialect::automatic) facts.push_back({"the dialect", std::string(name_of(options.dialect))});
  if (!options.without_headers.empty()) facts.push_back({"the headers left out", list_value(options.without_headers)});
  if (!settings.from_environment.empty())
    facts.push_back({"the environment's flags", list_value(settings.from_environment)});
}

bool needs_paths(const SourceTree& tree, const CompileOptions& options) {
  // Toolkit macros such as `assert` can put the source's path into the code. A cubin is searched for the path after
  // compiling, but PTX spells the path as numbers, and LTO-IR and fatbins are compressed.
  const bool is_plain_cubin = !options.lto && options.format.value_or(ImageFormat::cubin) == ImageFormat::cubin &&
                              options.targets.size() <= 1 && !contains(join(options.targets, ""), "compute_");
  const auto may_hide_path = [&](const SourceFile& file) {
    const auto is_outside = [](const Include& include) {
      return std::ranges::any_of(include.targets, [](const IncludeTarget& target) { return !target.file; });
    };
    return !is_plain_cubin && (contains(file.text, "assert") || std::ranges::any_of(file.includes, is_outside));
  };
  return tree.names_its_paths || options.line_info || options.debug || std::ranges::any_of(tree.files, may_hide_path);
}

void add_source(const SourceTree& tree, const CompileOptions& options, std::vector<Fact>& facts) {
  const std::string name = fs::path(tree.files.front().path).filename();
  facts.push_back({"source " + name, tree.files.front().content->digest});
  std::size_t files_seen = 1;
  for (const Lookup& lookup : tree.lookups) {
    std::string label = "header " + lookup.name;
    if (lookup.folder > 0) label += fmt::format(" in include folder {}", lookup.folder);
    if (!lookup.file) {
      facts.push_back({std::move(label), "absent"});
    } else if (*lookup.file == files_seen) {
      facts.push_back({std::move(label), tree.files[files_seen++].content->digest});
    } else {
      facts.push_back({std::move(label), fmt::format("the same as file {}", *lookup.file)});
    }
  }
  if (!needs_paths(tree, options)) return;
  std::error_code ignored;
  std::vector<std::string> paths{fs::current_path(ignored)};
  if (!options.line_info && !options.debug) paths.clear();
  for (const SourceFile& file : tree.files) paths.push_back(file.path);
  facts.push_back({"the place of " + name + ", which its code names", sha256(pack(paths))});
}

}  // namespace

CacheKey build_key(std::span<const Unit> units, const CompileOptions& options, std::string_view output_kind,
                   std::string_view target, std::string_view toolkit) {
  CacheKey key{.subject = fs::path(units.front().name()).filename(),
               .facts = {{"cukload", fmt::format("{} {}", version(), build_id())},
                         {"the toolkit", std::string(toolkit)},
                         {"the compiler", compiler_value(units, options.compiler)},
                         {"the output", std::string(output_kind)},
                         {"the target", std::string(target)},
                         {"the options", switches_value(options)},
                         {"the macros", list_value(options.defines)},
                         {"the flags", list_value(options.flags)},
                         {"the template instances", list_value(options.instantiate)}}};
  add_rare_options(options, units.front().settings(), key.facts);
  for (const Unit& unit : units) {
    if (unit.embedding() != nullptr) {
      const CompileOptions own = unit.own_options(options);
      key.facts.push_back({"the options embedded with " + unit.name(),
                           list_value({switches_value(own), list_value(own.defines), list_value(own.instantiate)})});
      if (own.flags != options.flags)
        key.facts.push_back({"the flags embedded with " + unit.name(), list_value(own.flags)});
      if (const std::string& digest = unit.embedding()->library_digest; !digest.empty())
        key.facts.push_back({"the libraries embedded with " + unit.name(), digest});
      add_rare_options(own, {}, key.facts);
      add_source(*unit.tree(), own, key.facts);
    } else if (unit.tree() != nullptr) {
      add_source(*unit.tree(), options, key.facts);
    } else {
      key.facts.push_back({"input " + fs::path(unit.name()).filename().string(), sha256(unit.bytes())});
    }
  }
  return key;
}

std::string why_uncacheable(std::span<const Unit> units) {
  for (const Unit& unit : units) {
    if (!unit.untracked_because().empty()) return unit.untracked_because();
    if (unit.tree() != nullptr && unit.tree()->names_the_time)
      return unit.name() + " uses the date or time of compiling";
  }
  return {};
}

}  // namespace cukload::detail
