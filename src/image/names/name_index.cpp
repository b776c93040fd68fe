#include "image/names/name_index.hpp"

#include "image/names/canonical.hpp"
#include "image/names/cxx_text.hpp"
#include "image/names/cxx_type.hpp"
#include "support/split.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// For "a::b::c<int>", returns "c<int>", "b::c<int>" and the whole name.
std::vector<std::string_view> trailing_parts(std::string_view name) {
  // Every part is stored, so a made-up name of thousands of scopes would otherwise take quadratic memory.
  constexpr std::size_t most_parts = 16;
  const std::vector<std::string_view> scopes = split_outside_brackets(name, "::");
  std::vector<std::string_view> parts;
  for (std::size_t index = scopes.size() - 1; index > 0 && parts.size() < most_parts; --index) {
    parts.push_back(name.substr(static_cast<std::size_t>(scopes[index].data() - name.data())));
  }
  parts.push_back(name);
  return parts;
}

/// The template arguments that end a name, with their brackets; empty if there are none.
std::string_view argument_text(std::string_view name) {
  const std::string_view last = split_outside_brackets(name, "::").back();
  return last.substr(std::min(last.find('<'), last.size()));
}

std::string_view without_arguments(std::string_view name) {
  return name.substr(0, name.size() - argument_text(name).size());
}

/// A kernel may itself be called `half` or `uint`, so only a name's arguments are made canonical.
std::string key_of(std::string_view name) {
  std::string key;
  for (const std::string_view scope : split_outside_brackets(name, "::")) {
    const std::size_t open = std::min(scope.find('<'), scope.size());
    key.append(key.empty() ? "" : "::").append(trim(scope.substr(0, open))).append(canonical(scope.substr(open)));
  }
  return key;
}

std::string without_spaces(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, is_space);
  return packed;
}

/// Whether `typed` spells the types of `params`. A parameter of unknown type matches any spelling.
bool takes(std::span<const Parameter> params, std::span<const std::string_view> typed) {
  return std::ranges::equal(params, typed, [](const Parameter& param, std::string_view text) {
    return param.type.name.empty() || declares(text, canonical(param.type.name));
  });
}

/// `flag<1>`, `flag<1u>` and `flag<true>` normally match the same instance. If they match several instances, keeps
/// those that are spelled like `name`.
void prefer_same_spelling(NameIndex::Matches& matches, std::string_view name) {
  const std::string arguments = without_spaces(argument_text(name));
  if (matches.size() < 2 || arguments.empty()) return;
  const auto differs = [&](const auto* entry) { return without_spaces(argument_text(entry->name)) != arguments; };
  if (!std::ranges::all_of(matches, differs)) std::erase_if(matches, differs);
}

}  // namespace

NameIndex::NameIndex(std::span<const KernelInfo> kernels) {
  for (std::size_t position = 0; position < kernels.size(); ++position) {
    const KernelInfo& kernel = kernels[position];
    add({.position = position, .symbol = kernel.symbol, .name = kernel.name, .params = kernel.params});
  }
}

NameIndex::NameIndex(std::span<const GlobalInfo> globals) {
  for (std::size_t position = 0; position < globals.size(); ++position) {
    add({.position = position, .symbol = globals[position].symbol, .name = globals[position].name});
  }
}

void NameIndex::add(const Entry& entry) {
  const std::size_t index = entries_.size();
  if (!by_symbol_.emplace(entry.symbol, index).second) return;
  entries_.push_back(entry);

  const std::string key = key_of(entry.name);
  const std::size_t argument_size = argument_text(key).size();
  for (const std::string_view part : trailing_parts(key)) {
    const bool is_whole = part.size() == key.size();
    by_name_[is_whole ? whole : trailing][std::string(part)].push_back(index);
    if (argument_size == 0) continue;
    const std::string bare(part.substr(0, part.size() - argument_size));
    by_name_[is_whole ? whole_without_arguments : trailing_without_arguments][bare].push_back(index);
  }
}

NameIndex::Matches NameIndex::named(Fit fit, const std::string& key) const {
  Matches matches;
  if (const auto found = by_name_[fit].find(key); found != by_name_[fit].end()) {
    matches.reserve(found->second.size());
    for (const std::size_t index : found->second) matches.push_back(&entries_[index]);
  }
  return matches;
}

/// A symbol spells out the default arguments that a person leaves off: `reduce<float>` is `reduce<float, 256>`.
NameIndex::Matches NameIndex::with_leading_arguments(Fit fit, const std::string& key) const {
  const std::string_view arguments = argument_text(key);
  if (!arguments.ends_with('>')) return {};
  Matches matches = named(fit, std::string(without_arguments(key)));
  if (arguments == "<>") return matches;
  const std::string start = std::string(arguments.substr(0, arguments.size() - 1)) + ",";
  std::erase_if(matches, [&](const Entry* entry) { return !canonical(argument_text(entry->name)).starts_with(start); });
  return matches;
}

NameIndex::Matches NameIndex::find(std::string_view typed) const {
  if (const auto found = by_symbol_.find(trim(typed)); found != by_symbol_.end()) return {&entries_[found->second]};

  const std::string text = without_hidden_scopes(typed);
  const FunctionText function = split_function(text);
  const std::string key = key_of(function.name);
  std::vector<std::string_view> params = split_list(function.parameters.value_or(""));
  if (function.parameters == "void") params.clear();

  for (const Fit fit : {whole, whole_without_arguments, trailing, trailing_without_arguments}) {
    if (fit == trailing && function.name.starts_with("::")) break;
    Matches matches = named(fit, key);
    if (matches.empty() && fit != whole && fit != trailing) matches = with_leading_arguments(fit, key);
    if (function.parameters) std::erase_if(matches, [&](const Entry* entry) { return !takes(entry->params, params); });
    prefer_same_spelling(matches, function.name);
    if (!matches.empty()) return matches;
  }
  return {};
}

std::string NameIndex::selector(const Entry& entry) const {
  std::vector<std::string> types;
  types.reserve(entry.params.size());
  for (const Parameter& param : entry.params) types.push_back(param.type.name);
  const std::string list = "(" + join(types, ", ") + ")";

  std::vector<std::string> choices;
  for (const std::string_view part : trailing_parts(entry.name)) {
    choices.emplace_back(without_arguments(part));
    choices.emplace_back(part);
    if (std::ranges::count(types, "") == 0) choices.push_back(std::string(part) + list);
  }
  std::ranges::sort(choices, {}, [](std::string_view choice) { return std::pair(choice.size(), choice); });
  for (const std::string& choice : choices) {
    if (const Matches matches = find(choice); matches.size() == 1 && matches.front() == &entry) return choice;
  }
  return std::string(entry.symbol);
}

}  // namespace cukload::detail
