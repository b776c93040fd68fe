#include "source/launches/host_program.hpp"

#include "source/keywords.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

namespace cukload::detail::launches {
namespace {

/// Where a declaration begins, after its template headers.
std::size_t head_of(const Entity& entity) {
  return entity.is_template ? entity.template_parameters.end + 1 : entity.tokens.begin;
}

bool is_class(const TokenReader& text, const Entity& entity) {
  if (entity.kind != Entity::Kind::type || entity.names.empty()) return false;
  const std::size_t head = head_of(entity);
  if (entity.body.empty()) return entity.is_template && text.is_any(head, "class struct");
  return !text.has({head, entity.body.begin}, "enum");
}

Scope named_part(const Scope& scope) {
  Scope named = scope;
  std::erase(named, "");
  return named;
}

/// The last of the name's places before `at`; 0 if there is none.
std::size_t latest(const std::unordered_map<std::string_view, std::vector<std::size_t>>& places, std::string_view name,
                   std::size_t at) {
  const auto found = places.find(name);
  if (found == places.end()) return 0;
  const auto later = std::ranges::lower_bound(found->second, at);
  return later == found->second.begin() ? 0 : *std::prev(later);
}

}  // namespace

HostProgram::HostProgram(std::span<const MacroToken> tokens, std::span<const Entity> entities) : text_(tokens) {
  for (const Entity& entity : entities) add(entity);
  share_defaults();
  find_namespace_uses(tokens.size());
  find_launchers();
  find_imitated(entities);
}

void HostProgram::add(const Entity& entity) {
  namespaces_.insert(entity.scope.begin(), entity.scope.end());
  if (entity.is_instantiation) {
    if (!entity.on_device && !text_.is(entity.tokens.begin, "extern")) instantiations_.push_back(&entity);
  } else if (entity.kind == Entity::Kind::function) {
    add_function(entity, nullptr);
  } else if (text_.is(entity.tokens.begin, "namespace")) {
    add_globals(entity);
  } else if (entity.kind == Entity::Kind::type || entity.kind == Entity::Kind::variable) {
    add_globals(entity);
    if (is_class(text_, entity)) {
      add_class(entity, entity.scope, nullptr);
    } else if (!entity.on_device && !entity.names.empty()) {
      add_code(entity, entity.scope, nullptr, {head_of(entity), entity.tokens.end});
    }
  }
}

void HostProgram::add_globals(const Entity& entity) {
  const bool is_simple = entity.kind != Entity::Kind::function && entity.body.empty() && !entity.is_template;
  const std::vector<Symbol> symbols = is_simple ? read_declaration(text_, entity.tokens) : std::vector<Symbol>{};
  if (text_.is(entity.tokens.begin, "using") && !symbols.empty() && symbols.front().kind == Symbol::Kind::synonym)
    return;
  const auto insert = [&](std::string_view name, const std::optional<Symbol>& symbol) {
    std::vector<Global>& rivals = globals_[name];
    std::optional<std::size_t>& first = qualified_[qualified_name(entity.scope, name)].global;
    if (first) return;
    first = rivals.size();
    rivals.push_back({&entity, symbol});
  };
  for (const Symbol& symbol : symbols) insert(text_[symbol.name].text, symbol);
  const bool is_scoped_enum =
      text_.is(entity.tokens.begin, "enum") && text_.is_any(entity.tokens.begin + 1, "class struct");
  for (const std::string_view name : entity.names) {
    insert(name, std::nullopt);
    if (is_scoped_enum) break;
  }
}

void HostProgram::add_class(const Entity& entity, const Scope& scope, const Class* outer) {
  Class& added = all_classes_.emplace_back(Class{.entity = &entity, .outer = outer, .scope = scope});
  added.name = entity.names.front();
  added.template_parameters = read_template_parameters(text_, entity.template_parameters);
  added.is_dependent = !added.template_parameters.empty() || (outer != nullptr && outer->is_dependent);
  classes_[added.name].push_back(&added);
  if (entity.body.empty()) return;
  if (text_.is(entity.tokens.begin, "typedef") && entity.names.size() > 1) classes_[entity.names[1]].push_back(&added);

  const TokenRange head{head_of(entity), entity.body.begin};
  if (const std::size_t name = text_.find(head, added.name); name < head.end) {
    added.specialised_for = {name + 1, text_.after_arguments(name + 1)};
    if (const std::size_t colon = text_.find({added.specialised_for.end, head.end}, ":"); colon < head.end) {
      added.bases = {colon + 1, head.end};
      add_code(entity, scope, &added, added.bases);
    }
  }
  for (const Entity& member : entity.members) {
    if (member.kind == Entity::Kind::function) {
      added.methods.insert(member.names.front());
      add_function(member, &added);
      continue;
    }
    if (is_class(text_, member)) add_class(member, scope, &added);
    if (member.kind == Entity::Kind::variable) add_code(member, scope, &added, member.tokens);
    std::vector<Symbol> symbols = read_declaration(text_, {head_of(member), member.tokens.end});
    for (Symbol& symbol : symbols) {
      if (symbol.kind == Symbol::Kind::synonym) continue;
      if (member.is_template) symbol.kind = Symbol::Kind::named_type;
      added.member_index.emplace(text_[symbol.name].text, added.members.size());
      added.members.push_back(symbol);
    }
  }
}

void HostProgram::add_code(const Entity& entity, const Scope& scope, const Class* owner, TokenRange code) {
  ParsedFunction& added =
      functions_.emplace_back(ParsedFunction{.entity = &entity, .owner = owner, .scope = scope, .body = code});
  added.name = owner != nullptr ? owner->name : entity.names.front();
  // A variable or alias template may be instantiated wherever it is named.
  added.is_template = owner == nullptr && !entity.template_parameters.empty();
  added.role = added.is_template ? ParsedFunction::Role::hidden : ParsedFunction::Role::implicit;
  if (owner != nullptr) methods_[added.name].push_back(&added);
  if (added.is_template) add_free_function(added);
}

void HostProgram::add_free_function(const ParsedFunction& function) {
  free_functions_[function.name].push_back(&function);
  qualified_[qualified_name(function.scope, function.name)].free_functions.push_back(&function);
}

void HostProgram::read_qualifier(ParsedFunction& function) const {
  const Entity& entity = *function.entity;
  const std::size_t name = text_.is(entity.name_at - 1, "~") ? entity.name_at - 1 : entity.name_at;
  const std::size_t begin = std::max(text_.name_begin(name), head_of(entity));
  function.result = {head_of(entity), begin};
  if (begin + 1 >= name) return;
  const std::size_t last = text_.before_arguments(name - 2);
  const std::span<const Class* const> named = classes(text_[last].text);
  if (named.empty()) {
    for (std::size_t at = begin; at < name; ++at) {
      if (text_[at].is_word()) function.scope.emplace_back(text_[at].text);
    }
    return;
  }
  const TokenRange arguments{last + 1, name - 1};
  const auto is_primary = [](const Class* each) {
    return each->specialised_for.empty() && !each->entity->body.empty();
  };
  const auto nearest = std::ranges::find_if(named | std::views::reverse, [&](const Class* each) {
    return (is_primary(each) && each->scope == entity.scope) || text_.same(each->specialised_for, arguments);
  });
  if (nearest != named.rend()) {
    function.owner = *nearest;
  } else if (function.owner == nullptr) {
    const auto primary = std::ranges::find_if(named, is_primary);
    function.owner = primary != named.end() ? *primary : named.front();
  }
  function.scope = function.owner->scope;
  if (!function.owner->is_dependent || !entity.is_template) return;
  // The first header is the class's.
  const std::size_t open = entity.tokens.begin + 1;
  const std::size_t end = std::max(text_.after_arguments(open), open + 2);
  function.owner_parameters = read_template_parameters(text_, {open + 1, end - 1});
  if (function.owner_parameters.empty()) function.specialised_owner = {begin, name - 1};
  if (entity.template_parameters.begin == open + 1) {
    function.template_parameters.clear();
    function.is_specialisation = function.owner_parameters.empty();
  }
}

void HostProgram::choose_role(ParsedFunction& function) {
  const Entity& entity = *function.entity;
  const bool is_operator = function.name == "operator";
  if (function.owner == nullptr) {
    if (is_operator) function.role = ParsedFunction::Role::hidden;
    return;
  }
  const TokenRange trailer{entity.parameters.end, entity.body.empty() ? entity.tokens.end : entity.body.begin};
  if (text_.has(function.result, "virtual") || text_.has(trailer, "override")) virtuals_.insert(function.name);
  const bool is_virtual = !function.is_template && virtuals_.contains(function.name) &&
                          (!function.owner->bases.empty() || !text_.has(function.result, "static"));
  if (!is_operator && !is_virtual && function.name != function.owner->name) return;
  const bool is_followed = !function.is_template && (!is_operator || text_.is(entity.name_at + 1, "("));
  function.role = is_followed ? ParsedFunction::Role::implicit : ParsedFunction::Role::hidden;
  function.name = function.owner->name;
}

void HostProgram::add_function(const Entity& entity, const Class* owner) {
  const bool is_friend = owner != nullptr && text_.has({entity.tokens.begin, entity.name_at}, "friend");
  if (is_friend && entity.body.empty()) return;
  ParsedFunction function{.entity = &entity, .owner = owner, .scope = owner != nullptr ? owner->scope : entity.scope};
  function.name = entity.names.front();
  function.template_parameters = read_template_parameters(text_, entity.template_parameters);
  function.parameters = read_parameters(text_, entity.parameters);
  function.is_specialisation = entity.is_template && function.template_parameters.empty();
  function.is_const = text_.is(entity.parameters.end + 1, "const");
  function.body = entity.body;
  read_qualifier(function);
  function.is_template =
      !function.template_parameters.empty() || std::ranges::any_of(function.parameters, &Symbol::is_auto);
  if (const TokenRange trailer{entity.parameters.end + 1,
                               entity.body.empty() ? entity.tokens.end - 1 : entity.body.begin};
      text_.find(trailer, "->") < trailer.end) {
    function.result = {text_.find(trailer, "->") + 1, trailer.end};
  }
  if (function.owner == nullptr) add_globals(entity);
  if (entity.on_device && !entity.is_kernel) return;
  choose_role(function);
  if (is_friend) {
    function.role = ParsedFunction::Role::hidden;
    function.name = owner->name;
  }
  const ParsedFunction& added = functions_.emplace_back(std::move(function));
  if (entity.is_kernel) {
    qualified_[qualified_name(added.scope, added.name)].kernels.push_back(&added);
  } else if (added.owner != nullptr) {
    methods_[added.name].push_back(&added);
  } else {
    add_free_function(added);
  }
}

void HostProgram::share_defaults() {
  std::map<std::tuple<std::string_view, std::size_t, std::size_t>, const ParsedFunction*> prototypes;
  for (ParsedFunction& function : functions_) {
    const std::tuple key{function.name, function.template_parameters.size(), function.parameters.size()};
    const ParsedFunction& first = *prototypes.emplace(key, &function).first->second;
    if (!first.body.empty()) continue;
    for (Symbol& own : function.parameters) own.is_optional |= first.parameters[own.index].is_optional;
    for (Symbol& own : function.template_parameters)
      own.is_optional |= first.template_parameters[own.index].is_optional;
  }
}

const FunctionBody& HostProgram::locals(const ParsedFunction& function) const {
  if (!function.locals) {
    std::vector<Symbol> outer = function.template_parameters;
    outer.insert(outer.end(), function.parameters.begin(), function.parameters.end());
    // A skeleton has the class's own header, whatever names this definition chose.
    for (const Symbol& renamed : function.owner_parameters) {
      if (renamed.index >= function.owner->template_parameters.size()) break;
      const std::size_t name = function.owner->template_parameters[renamed.index].name;
      if (name != nowhere && !text_.is(name, text_[renamed.name].text)) {
        outer.push_back({.kind = Symbol::Kind::synonym, .name = renamed.name, .specifiers = {name, name + 1}});
      }
    }
    function.locals = std::make_unique<FunctionBody>(text_, function.body, outer);
  }
  return *function.locals;
}

HostProgram::Functions HostProgram::listed(const Index& index, std::string_view name) {
  const auto found = index.find(name);
  return found != index.end() ? Functions(found->second) : Functions();
}

const HostProgram::Qualified& HostProgram::qualified(const Scope& scope, std::string_view name) const {
  static const Qualified nothing;
  const auto found = qualified_.find(qualified_name(scope, name));
  return found != qualified_.end() ? found->second : nothing;
}

HostProgram::Functions HostProgram::kernels(std::string_view name, const Scope& scope) const {
  return qualified(scope, name).kernels;
}

HostProgram::Functions HostProgram::free_functions(std::string_view name, const Scope& scope) const {
  return qualified(scope, name).free_functions;
}

std::span<const Class* const> HostProgram::classes(std::string_view name) const {
  const auto found = classes_.find(name);
  if (found == classes_.end()) return {};
  return found->second;
}

void HostProgram::find_namespace_uses(std::size_t token_count) {
  for (std::size_t at = 0; at < token_count; ++at) {
    if (!text_.is(at, "namespace")) continue;
    if (text_.is(at - 1, "using")) directives_[text_[text_.after_name(at + 1) - 1].text].push_back(at);
    if (text_.is(at + 2, "=")) namespace_aliases_[text_[at + 1].text].push_back(at + 1);
  }
}

Scope HostProgram::read_namespaces(std::size_t& at) const {
  Scope names;
  for (; text_.is(at + 1, "::"); at += 2) {
    const std::size_t alias = latest(namespace_aliases_, text_[at].text, at);
    const std::size_t end = alias != 0 ? text_.after_name(alias + 2) : at + 1;
    if (!is_namespace(text_[end - 1].text)) break;
    for (std::size_t part = alias != 0 ? alias + 2 : at; part < end; ++part) {
      if (is_namespace(text_[part].text)) names.emplace_back(text_[part].text);
    }
  }
  return names;
}

const Global* HostProgram::global(std::size_t at, const Scope& qualifier, const Scope& from) const {
  const auto found = globals_.find(text_[at].text);
  if (found == globals_.end()) return nullptr;
  for (Scope outer = named_part(from);; outer.pop_back()) {
    Scope scope = outer;
    scope.insert(scope.end(), qualifier.begin(), qualifier.end());
    if (const auto index = qualified(scope, found->first).global) return &found->second[*index];
    if (outer.empty()) break;
  }
  // Failing an enclosing namespace, it is the one that a using-directive named last.
  const Global* best = nullptr;
  std::size_t best_place = 0;
  for (const Global& candidate : found->second) {
    const Scope scope = named_part(candidate.entity->scope);
    const auto match = std::ranges::find_end(scope, qualifier).begin();
    if (!qualifier.empty() && match == scope.end()) continue;
    const std::size_t place = match == scope.begin() ? 0 : latest(directives_, *std::prev(match), at);
    if (best == nullptr || place > best_place) {
      best = &candidate;
      best_place = place;
    }
  }
  return best;
}

bool HostProgram::is_deduced(const ParsedFunction& function, const Symbol& parameter) const {
  return parameter.is_auto || mentions_any(text_, parameter, function.template_parameters);
}

}  // namespace cukload::detail::launches
