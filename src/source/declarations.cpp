#include "source/declarations.hpp"

#include "source/enumerators.hpp"
#include "source/keywords.hpp"
#include "source/outline.hpp"
#include "support/text.hpp"

#include <map>
#include <set>

namespace cukload::detail {
namespace {

std::vector<DeclaredParameter> read_parameters(TokenSpan list) {
  std::vector<DeclaredParameter> params;
  if (list.size() == 1 && list.front().is("void")) return params;
  for (const TokenSpan part : split_declarators(list)) {
    const MacroToken* name = declared_name(part, false);
    DeclaredParameter& param = params.emplace_back();
    for (const MacroToken& token : part) (&token == name ? param.name : param.type) += token.text;
  }
  return params;
}

std::vector<DeclaredParameter> read_template_parameters(TokenSpan list) {
  std::vector<DeclaredParameter> params;
  for (const TokenSpan part : split_declarators(list)) {
    DeclaredParameter& param = params.emplace_back();
    for (const MacroToken& token : part)
      (&token == &part.back() && part.size() > 1 && token.is_word() ? param.name : param.type) += token.text;
  }
  return params;
}

void read_body(TokenSpan body, DeclaredKernel& kernel) {
  for (std::size_t i = 0; i + 2 < body.size(); ++i) {
    if ((body[i].is("threadIdx") || body[i].is("blockIdx")) && body[i + 1].is(".")) {
      const std::size_t axis = std::string_view("xyz").find(body[i + 2].text);
      if (axis != std::string_view::npos) kernel.dimensions = std::max(kernel.dimensions, static_cast<int>(axis) + 1);
    }
    if (body[i].is("extern") && has(body.subspan(i + 1, 2), "__shared__")) kernel.uses_dynamic_shared = true;
  }
}

/// Maps `i` to `n` for each comparison `i < n` or `i >= n`. The value is empty if `i` is compared with different names,
/// or with a longer expression.
std::map<std::string_view, std::string_view> bounds_in(TokenSpan body) {
  std::map<std::string_view, std::string_view> bounds;
  for (std::size_t i = 1; i + 4 < body.size(); ++i) {
    const bool is_at_least = body[i + 1].is(">") && body[i + 2].is("=");
    if (!body[i].is_word() || !(body[i + 1].is("<") || body[i + 1].is(">=") || is_at_least)) continue;
    const TokenSpan rest = body.subspan(i + (is_at_least ? 3 : 2));
    const bool is_alone = contains("( ; &&", body[i - 1].text) && contains(") ; && || ?", rest[1].text);
    const auto [known, is_new] = bounds.emplace(body[i].text, rest[0].text);
    if (!is_alone || known->second != rest[0].text) known->second = {};
  }
  return bounds;
}

/// The names that the body modifies. A declaration doesn't count, and an increment counts only for a parameter.
std::set<std::string_view> names_modified(TokenSpan body, const DeclaredKernel& kernel) {
  std::set<std::string_view> modified;
  for (std::size_t i = 1; i + 2 < body.size(); ++i) {
    const MacroToken& next = body[i + 1];
    const bool steps_up = next.is("+=") || next.is("++") || body[i - 1].is("++");
    const bool is_set = next.is("=") ? !body[i - 1].is_word() && !body[i - 1].is("*") && !body[i - 1].is(",")
                                     : contains("-= /= %= &= --", next.text) && next.text.size() == 2;
    const bool is_shifted = next.is(">") && body[i + 2].is(">");
    if (is_set || is_shifted ||
        (steps_up && std::ranges::count(kernel.params, body[i].text, &DeclaredParameter::name) > 0))
      modified.insert(body[i].text);
  }
  return modified;
}

void read_bounds(TokenSpan body, DeclaredKernel& kernel) {
  std::map<std::string_view, std::string_view> bounds = bounds_in(body);
  const std::set<std::string_view> modified = names_modified(body, kernel);
  for (std::size_t i = 1; i + 3 < body.size(); ++i) {
    if (!body[i + 1].is("[") || !body[i + 3].is("]") || body[i - 1].is(".") || body[i - 1].is("->")) continue;
    const auto param = std::ranges::find(kernel.params, body[i].text, &DeclaredParameter::name);
    const std::string_view bound = bounds[body[i + 2].text];
    const bool is_unmodified =
        !modified.contains(body[i].text) && !modified.contains(body[i + 2].text) && !modified.contains(bound);
    if (param != kernel.params.end() && param->bound.empty() && is_unmodified) param->bound = bound;
  }
}

DeclaredKernel read_kernel(TokenSpan tokens, const Entity& entity) {
  DeclaredKernel kernel{.scope = entity.scope,
                        .name = std::string(entity.names.front()),
                        .is_template = entity.is_template,
                        .params = read_parameters(entity.parameters.of(tokens)),
                        .template_params = read_template_parameters(entity.template_parameters.of(tokens))};
  for (std::size_t at = entity.name_at; at >= 2 && tokens[at - 1].is("::") && !among(tokens[at - 2], type_keywords);
       at -= 2) {
    kernel.scope.emplace(kernel.scope.begin() + std::ssize(entity.scope), tokens[at - 2].text);
  }
  read_body(entity.body.of(tokens), kernel);
  read_bounds(entity.body.of(tokens), kernel);
  return kernel;
}

}  // namespace

std::string qualified_name(const Scope& scope, std::string_view name) {
  std::string text;
  for (const std::string& part : scope) {
    if (!part.empty()) text.append(part).append("::");
  }
  return text.append(name);
}

bool is_built_in(const DeclaredParameter& param) {
  static constexpr std::array<std::string_view, 14> words{"*",    "const",  "float",        "int",    "unsigned",
                                                          "long", "double", "__restrict__", "size_t", "short",
                                                          "char", "bool",   "void",         "signed"};
  std::string_view rest = param.type;
  while (!rest.empty()) {
    const auto* word = std::ranges::find_if(words, [&](std::string_view each) { return rest.starts_with(each); });
    if (word == words.end()) return false;
    rest.remove_prefix(word->size());
  }
  return true;
}

std::string qualified_instance(std::string_view typed, const Declarations& declared) {
  typed = trim(typed.substr(typed.starts_with('&') ? 1 : 0));
  const std::size_t open = std::min(typed.find('<'), typed.size());
  const std::string name(trim(typed.substr(0, open)));
  std::set<std::string> meant;
  for (const DeclaredKernel& kernel : declared.kernels) {
    const std::string full = qualified_name(kernel.scope, kernel.name);
    if (full == name) return std::string(typed);
    if (kernel.is_template && full.ends_with("::" + name)) meant.insert(full);
  }
  return meant.size() == 1 ? *meant.begin() + std::string(typed.substr(open)) : std::string(typed);
}

std::string address_of_instance(std::string_view instance) {
  return std::string(instance.starts_with('(') ? "" : "&").append(instance);
}

void Declarations::add(const Declarations& later) {
  kernels.insert(kernels.end(), later.kernels.begin(), later.kernels.end());
  variables.insert(variables.end(), later.variables.begin(), later.variables.end());
  enumerators.insert(enumerators.end(), later.enumerators.begin(), later.enumerators.end());
  mentions_c_linkage = mentions_c_linkage || later.mentions_c_linkage;
}

Declarations find_declarations(TokenSpan tokens, std::span<const Entity> entities) {
  Declarations found{.enumerators = find_enumerators(tokens, entities), .mentions_c_linkage = has(tokens, "\"C\"")};
  for (const Entity& entity : entities) {
    if (entity.is_kernel && entity.kind == Entity::Kind::function && !entity.body.empty()) {
      found.kernels.push_back(read_kernel(tokens, entity));
    }
    const TokenSpan all = entity.tokens.of(tokens);
    if (entity.kind != Entity::Kind::variable || !entity.on_device || entity.is_template || has(all, "__shared__"))
      continue;
    // After a class's body come its variables, then the class's own name.
    const bool names_class = !entity.body.empty() && entity.names.size() > 1;
    for (const std::string_view name : std::span(entity.names).first(names_class ? 1 : entity.names.size())) {
      found.variables.push_back({.scope = entity.scope, .name = std::string(name), .is_constant = entity.is_constant});
    }
  }
  return found;
}

}  // namespace cukload::detail
