// The part of HostProgram that finds, by names alone, which code may lead to a template kernel.

#include "source/launches/host_program.hpp"
#include "source/launches/library_names.hpp"

#include <algorithm>

namespace cukload::detail::launches {
namespace {

/// For each word, the host templates whose bodies have it.
using Users = std::unordered_map<std::string_view, std::vector<const ParsedFunction*>>;

Users find_users(const TokenReader& text, const std::deque<ParsedFunction>& functions) {
  Users users;
  for (const ParsedFunction& function : functions) {
    if (function.entity->is_kernel || function.is_root()) continue;
    for (std::size_t at = function.body.begin; at < function.body.end; ++at) {
      if (!text[at].is_word()) continue;
      std::vector<const ParsedFunction*>& list = users[text[at].text];
      if (list.empty() || list.back() != &function) list.push_back(&function);
    }
  }
  return users;
}

/// The names that device code has, and the classes that may give a kernel their own objects.
std::unordered_set<std::string_view> find_device_names(const TokenReader& text, std::span<const Entity> entities,
                                                       const std::deque<ParsedFunction>& functions) {
  std::unordered_set<std::string_view> names;
  for (const Entity& entity : entities) {
    if (!entity.on_device && std::ranges::none_of(entity.members, &Entity::on_device)) continue;
    for (std::size_t at = entity.tokens.begin; at < entity.tokens.end; ++at) names.insert(text[at].text);
  }
  for (const ParsedFunction& function : functions) {
    if (function.owner == nullptr || !function.names_a_launcher) continue;
    for (std::size_t at = function.body.begin; at < function.body.end; ++at) {
      if (text.is(at, "this") && text.is_any(at + 1, ", )")) names.insert(function.owner->name);
    }
  }
  return names;
}

/// The name of a variable that is instantiated where it is named, if that is what the code initialises.
std::optional<std::string_view> variable_of(const TokenReader& text, const ParsedFunction& code) {
  const Entity& entity = *code.entity;
  if (entity.kind != Entity::Kind::variable || code.is_root() || entity.names.empty()) return std::nullopt;
  return code.owner == nullptr || text.has(entity.tokens, "static") ? std::optional(entity.names.front())
                                                                    : std::nullopt;
}

void spread(const TokenReader& text, const Users& users, std::unordered_set<std::string_view>& names) {
  std::vector<std::string_view> pending(names.begin(), names.end());
  while (!pending.empty()) {
    const auto found = users.find(pending.back());
    pending.pop_back();
    if (found == users.end()) continue;
    for (const ParsedFunction* user : found->second) {
      const std::string_view name = variable_of(text, *user).value_or(user->name);
      if (names.insert(name).second) pending.push_back(name);
    }
  }
}

}  // namespace

bool HostProgram::calls_a_parameter(const ParsedFunction& function) const {
  for (std::size_t at = function.body.begin; at < function.body.end; ++at) {
    if (!text_[at].is_word() || text_.call_of(at) == nowhere) continue;
    const Symbol* symbol = locals(function).find(at);
    if (symbol != nullptr && symbol->kind == Symbol::Kind::parameter && is_deduced(function, *symbol)) return true;
  }
  return false;
}

void HostProgram::find_launchers() {
  for (const ParsedFunction& function : functions_) {
    if (function.entity->is_kernel && function.is_template && !function.body.empty()) launching_.insert(function.name);
  }
  const Users users = find_users(text_, functions_);
  spread(text_, users, launching_);
  for (ParsedFunction& function : functions_) {
    for (std::size_t at = function.body.begin; at < function.body.end && !function.entity->is_kernel; ++at) {
      function.names_a_launcher = function.names_a_launcher || (text_[at].is_word() && launches(text_[at].text));
    }
    if (const auto name = variable_of(text_, function); name && launches(*name)) launching_variables_.insert(*name);
  }

  const auto has_lambda = [&](const ParsedFunction& f) { return f.names_a_launcher && locals(f).has_generic_lambda(); };
  if (std::ranges::none_of(functions_, has_lambda)) return;
  for (const ParsedFunction& function : functions_) {
    if (function.is_template && !function.entity->is_kernel && calls_a_parameter(function))
      invoking_.insert(function.name);
  }
  spread(text_, users, invoking_);
}

bool HostProgram::needs_host(TokenRange range) const {
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (!text_[at].is_word()) continue;
    const std::string_view name = text_[at].text;
    if (is_imitated(name)) return true;
    const std::string_view space = text_.is(at - 1, "::") ? text_[text_.name_begin(at)].text : "";
    if (space.empty() && globals_.contains(name)) continue;
    if (is_host_only(space, name) || !substitute_for(space, name).empty()) return true;
  }
  return false;
}

void HostProgram::find_imitated(std::span<const Entity> entities) {
  // A type that device code names is compiled in any case, and an imitation would be a different type.
  const Names on_device = find_device_names(text_, entities, functions_);
  Names with_launcher;
  for (const ParsedFunction& function : functions_) {
    const bool is_method = function.owner != nullptr && function.entity->kind == Entity::Kind::function;
    if (is_method && function.names_a_launcher && !function.is_root()) with_launcher.insert(function.owner->name);
  }
  const auto member_needs_host = [&](const Symbol& member) { return needs_host(member.specifiers); };
  std::unordered_map<const Entity*, const Class*> class_of;
  for (const Class& each : all_classes_) class_of.emplace(each.entity, &each);
  for (const Entity& entity : entities) {
    if (entity.kind != Entity::Kind::type || entity.names.empty() || entity.is_instantiation) continue;
    if (std::ranges::any_of(entity.names, [&](std::string_view name) { return on_device.contains(name); })) continue;
    const Class* own = class_of[&entity];
    const bool imitate = own == nullptr ? entity.body.empty() && needs_host(entity.tokens)
                                        : with_launcher.contains(own->name) || needs_host(own->bases) ||
                                              std::ranges::any_of(own->members, member_needs_host);
    if (imitate) imitated_.insert(entity.names.begin(), entity.names.end());
  }
}

}  // namespace cukload::detail::launches
