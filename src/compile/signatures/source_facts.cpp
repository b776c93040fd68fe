#include "compile/signatures/source_facts.hpp"

#include "compile/signatures/type_probe.hpp"
#include "image/names/lookup.hpp"
#include "source/text_patterns.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace cukload::detail {
namespace {

/// A type's spelling without spaces, qualifiers and `struct`, which vary between spellings of the same parameter.
std::string comparable(std::string type) {
  std::erase(type, ' ');
  for (const std::string_view noise : {"__restrict__", "__restrict", "__grid_constant__", "const", "struct"}) {
    type = replaced(std::move(type), noise, "");
  }
  return type;
}

int match_score(const KernelInfo& kernel, const DeclaredKernel& declared) {
  // Scope and being a template are certain, so they outweigh the types, which typedefs can disguise.
  const int certain = 2 * static_cast<int>(kernel.params.size()) + 1;
  int score = 0;
  if (kernel.name.starts_with(qualified_name(declared.scope, declared.name))) score += certain;
  if (kernel.name.ends_with('>') == declared.is_template) score += certain;
  for (std::size_t i = 0; i < kernel.params.size(); ++i) {
    const Type& type = kernel.params[i].type;
    if (comparable(type.name) == comparable(declared.params[i].type)) ++score;
    if ((type.kind == TypeKind::pointer) == contains(declared.params[i].type, "*")) ++score;
  }
  return score;
}

bool same_names(const DeclaredKernel& a, const DeclaredKernel& b) {
  return std::ranges::equal(a.params, b.params, {}, &DeclaredParameter::name, &DeclaredParameter::name);
}

/// The definition that a compiled kernel came from. Null if none matches, or if several match equally well and name
/// their parameters differently, since a wrong name is worse than no name.
const DeclaredKernel* declaration_of(const KernelInfo& kernel, std::span<const DeclaredKernel* const> candidates) {
  const DeclaredKernel* best = nullptr;
  int best_score = -1;
  bool is_ambiguous = false;
  for (const DeclaredKernel* candidate : candidates) {
    if (candidate->name != base_name(kernel.name) || candidate->params.size() != kernel.params.size()) continue;
    const int score = match_score(kernel, *candidate);
    if (score > best_score) {
      best = candidate;
      best_score = score;
      is_ambiguous = false;
    } else if (best != nullptr && score == best_score && !same_names(*best, *candidate)) {
      is_ambiguous = true;
    }
  }
  return is_ambiguous ? nullptr : best;
}

/// Whether `chosen` may be a definition that a conditional left out: the name has more definitions than compiled
/// kernels, and the parameters' types can't tell them apart.
bool has_uncompiled_overload(const DeclaredKernel& chosen, std::span<const DeclaredKernel* const> candidates,
                             std::size_t compiled) {
  std::size_t definitions = 0;
  bool is_ambiguous = false;
  for (const DeclaredKernel* other : candidates) {
    if (chosen.is_template || other->is_template || other->scope != chosen.scope) continue;
    ++definitions;
    const bool plainly_differs =
        std::ranges::all_of(other->params, is_built_in) && std::ranges::all_of(chosen.params, is_built_in) &&
        !std::ranges::equal(other->params, chosen.params, {}, &DeclaredParameter::type, &DeclaredParameter::type);
    is_ambiguous = is_ambiguous ||
                   (other->params.size() == chosen.params.size() && !same_names(*other, chosen) && !plainly_differs);
  }
  return is_ambiguous && definitions > compiled;
}

std::string without_unnamed_scopes(std::string name) {
  return replaced(std::move(name), "(anonymous namespace)::", "");
}

/// Finds a kernel or global by its symbol or qualified name. A name that several share finds none.
template <class Info>
class InfoIndex {
public:
  explicit InfoIndex(std::span<Info* const> infos) {
    for (Info* info : infos) {
      const auto [entry, is_new] = entries_.emplace(without_unnamed_scopes(info->name), info);
      if (!is_new) entry->second = nullptr;
    }
    for (Info* info : infos) entries_[info->symbol] = info;
  }

  /// An `extern "C"` name in a namespace is found by its symbol, which has no scope.
  [[nodiscard]] Info* find(const Scope& scope, const std::string& name) const {
    auto entry = entries_.find(qualified_name(scope, name));
    if (entry == entries_.end()) entry = entries_.find(name);
    return entry == entries_.end() ? nullptr : entry->second;
  }

private:
  std::map<std::string, Info*> entries_;
};

/// A fatbin lists each kernel and global once for each target.
template <class Info>
std::vector<Info*> for_target(std::vector<Info>& infos, const ImageState& image, std::string_view target) {
  std::vector<Info*> chosen;
  for (Info& info : infos) {
    if (image.format != ImageFormat::fatbin || info.arch == target) chosen.push_back(&info);
  }
  return chosen;
}

void add_types(std::span<KernelInfo* const> kernel_list, std::span<GlobalInfo* const> global_list,
               const SourceFacts& facts) {
  const InfoIndex<KernelInfo> kernels(kernel_list);
  const InfoIndex<GlobalInfo> globals(global_list);
  for (const TypeAnswer& answer : facts.types) {
    const auto types = TypeProbe::read_answer(answer.answer);
    if (!types) continue;
    KernelInfo* kernel = kernels.find(answer.scope, answer.name);
    GlobalInfo* global = globals.find(answer.scope, answer.name);
    if (kernel != nullptr && kernel->params.size() == types->size()) {
      for (std::size_t i = 0; i < types->size(); ++i) kernel->params[i].type = (*types)[i];
    } else if (global != nullptr && types->size() == 1) {
      global->type = types->front();
    }
  }
}

void add_spills(std::span<KernelInfo* const> kernels, const SourceFacts& facts) {
  std::map<std::string_view, Spills> reported;
  for (const auto& [symbol, store_bytes, load_bytes] : facts.spills) reported[symbol] = {store_bytes, load_bytes};
  for (KernelInfo* kernel : kernels) {
    if (const auto found = reported.find(kernel->symbol); found != reported.end()) kernel->spills = found->second;
  }
}

/// To the compiler, a texture or surface object is only an `unsigned long long`.
void add_spelling(Parameter& param, const DeclaredParameter& declared) {
  param.name = declared.name;
  for (const char* handle : {"cudaTextureObject_t", "CUtexObject", "cudaSurfaceObject_t", "CUsurfObject"}) {
    if (comparable(declared.type) == handle) param.type.name = handle;
  }
}

using EnumeratorsByType = std::map<std::string_view, std::vector<Enumerator>>;

std::vector<Enumerator> enumerators_of(const KernelInfo& kernel, const EnumeratorsByType& by_type) {
  std::vector<Enumerator> used;
  std::set<std::string_view> seen;
  for (const Parameter& param : kernel.params) {
    const auto found = by_type.find(param.type.name);
    if (found == by_type.end() || !seen.insert(found->first).second) continue;
    used.insert(used.end(), found->second.begin(), found->second.end());
  }
  return used;
}

std::map<std::size_t, std::size_t> bounds_of(const DeclaredKernel& kernel) {
  std::map<std::size_t, std::size_t> bounds;
  for (std::size_t index = 0; index < kernel.params.size(); ++index) {
    const std::string& name = kernel.params[index].bound;
    const auto bound = std::ranges::find(kernel.params, name, &DeclaredParameter::name);
    if (!name.empty() && bound != kernel.params.end())
      bounds[index] = static_cast<std::size_t>(bound - kernel.params.begin());
  }
  return bounds;
}

void keep_each_once(std::vector<std::string>& names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
}

template <class Info>
std::map<std::string_view, const Info*> by_symbol(const std::vector<Info>& infos) {
  std::map<std::string_view, const Info*> index;
  for (const Info& info : infos) index.emplace(info.symbol, &info);
  return index;
}

std::vector<SpeltParameter> spelt(const std::vector<DeclaredParameter>& params) {
  std::vector<SpeltParameter> all;
  all.reserve(params.size());
  for (const DeclaredParameter& param : params) all.push_back({.name = param.name, .type = param.type});
  return all;
}

}  // namespace

void annotate(ImageState& image, const SourceFacts& facts) {
  const std::vector<KernelInfo*> kernels = for_target(image.kernels, image, facts.target);
  add_types(kernels, for_target(image.globals, image, facts.target), facts);
  add_spills(kernels, facts);
  for (const auto& [asked_as, symbol] : facts.instances) image.instances.emplace(asked_as, symbol);

  std::map<std::string_view, std::vector<const DeclaredKernel*>> by_name;
  std::map<std::string, std::vector<const DeclaredKernel*>> by_qualified_name;
  for (const DeclaredKernel& kernel : facts.kernels) {
    by_name[kernel.name].push_back(&kernel);
    by_qualified_name[qualified_name(kernel.scope, kernel.name)].push_back(&kernel);
    if (!kernel.is_template) continue;
    image.templates.push_back(qualified_name(kernel.scope, kernel.name));
    // An explicit specialisation has no template parameters.
    if (!kernel.template_params.empty())
      image.template_definitions.emplace(image.templates.back(),
                                         KernelTemplate{spelt(kernel.template_params), spelt(kernel.params)});
  }
  keep_each_once(image.templates);
  for (const DeclaredVariable& variable : facts.variables)
    image.own_variables.emplace(qualified_name(variable.scope, variable.name), variable.is_constant);
  EnumeratorsByType enumerators;
  for (const Enumerator& enumerator : facts.enumerators) enumerators[enumerator.type].push_back(enumerator);

  std::map<std::string_view, std::size_t> compiled;
  for (const KernelInfo* kernel : kernels) ++compiled[kernel->name];
  for (KernelInfo* kernel : kernels) {
    // The name of an `extern "C"` kernel has lost its namespaces, so it may be any of that name.
    const auto exact = by_qualified_name.find(without_unnamed_scopes(kernel->name.substr(0, kernel->name.find('<'))));
    const bool is_exact = kernel->name != kernel->symbol && exact != by_qualified_name.end();
    const std::vector<const DeclaredKernel*>& candidates = is_exact ? exact->second : by_name[base_name(kernel->name)];
    const DeclaredKernel* declared = declaration_of(*kernel, candidates);
    if (declared == nullptr || has_uncompiled_overload(*declared, candidates, compiled[kernel->name])) continue;
    // Among linked sources, prefer the source that defines this exact qualified name.
    const bool is_own = kernel->name.starts_with(qualified_name(declared->scope, declared->name));
    if (image.source_hints.contains(kernel->symbol) && !is_own && image.format != ImageFormat::fatbin) continue;
    for (std::size_t i = 0; i < kernel->params.size(); ++i) add_spelling(kernel->params[i], declared->params[i]);
    image.source_hints[kernel->symbol] = {.dimensions = declared->dimensions,
                                          .uses_dynamic_shared = declared->uses_dynamic_shared,
                                          .enumerators = enumerators_of(*kernel, enumerators),
                                          .bounds = bounds_of(*declared)};
  }
}

void annotate(ImageState& image, const ImageState& part) {
  const auto kernels = by_symbol(part.kernels);
  for (KernelInfo& kernel : image.kernels) {
    const auto known = kernels.find(kernel.symbol);
    if (known == kernels.end() || known->second->params.size() != kernel.params.size()) continue;
    if (!kernel.spills && kernel.arch == known->second->arch) kernel.spills = known->second->spills;
    if (kernel.min_blocks == 0) kernel.min_blocks = known->second->min_blocks;  // PTX keeps it, and a cubin doesn't.
    for (std::size_t i = 0; i < kernel.params.size(); ++i) {
      kernel.params[i].name = known->second->params[i].name;
      kernel.params[i].type = known->second->params[i].type;
    }
  }
  const auto globals = by_symbol(part.globals);
  for (GlobalInfo& global : image.globals) {
    if (const auto known = globals.find(global.symbol); known != globals.end()) global.type = known->second->type;
  }
  image.templates.insert(image.templates.end(), part.templates.begin(), part.templates.end());
  keep_each_once(image.templates);
  image.template_definitions.insert(part.template_definitions.begin(), part.template_definitions.end());
  image.own_variables.insert(part.own_variables.begin(), part.own_variables.end());
  image.instances.insert(part.instances.begin(), part.instances.end());
  image.source_hints.insert(part.source_hints.begin(), part.source_hints.end());
  image.warnings.insert(image.warnings.end(), part.warnings.begin(), part.warnings.end());
}

}  // namespace cukload::detail
