#include "compile/parameter_names.hpp"

#include "image/lookup.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace cukload::detail {
namespace {

/// A type's spelling without what overloads can't differ by, or what people write in several ways.
std::string comparable(std::string type) {
  std::erase(type, ' ');
  for (const std::string_view noise : {"__restrict__", "__restrict", "__grid_constant__", "const", "struct"}) {
    for (auto at = type.find(noise); at != std::string::npos; at = type.find(noise, at)) type.erase(at, noise.size());
  }
  return type;
}

int likeness(const KernelInfo& kernel, const DeclaredKernel& declared) {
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

}  // namespace

const DeclaredKernel* declaration_of(const KernelInfo& kernel, std::span<const DeclaredKernel* const> candidates) {
  const DeclaredKernel* best = nullptr;
  int best_score = -1;
  bool is_contested = false;
  for (const DeclaredKernel* candidate : candidates) {
    if (candidate->name != base_name(kernel.name) || candidate->params.size() != kernel.params.size()) continue;
    const int score = likeness(kernel, *candidate);
    if (score > best_score) {
      best = candidate;
      best_score = score;
      is_contested = false;
    } else if (best != nullptr && score == best_score && !same_names(*best, *candidate)) {
      is_contested = true;
    }
  }
  return is_contested ? nullptr : best;
}

void add_declared_names(const Declarations& declared, ImageState& image) {
  std::map<std::string_view, std::vector<const DeclaredKernel*>> by_name;
  std::set<std::string> templates;
  for (const DeclaredKernel& kernel : declared.kernels) {
    by_name[kernel.name].push_back(&kernel);
    if (kernel.is_template) templates.insert(qualified_name(kernel.scope, kernel.name));
  }
  image.templates.assign(templates.begin(), templates.end());

  for (KernelInfo& kernel : image.kernels) {
    const DeclaredKernel* declaration = declaration_of(kernel, by_name[base_name(kernel.name)]);
    if (declaration == nullptr) continue;
    for (std::size_t i = 0; i < kernel.params.size(); ++i) kernel.params[i].name = declaration->params[i].name;
  }
}

}  // namespace cukload::detail
