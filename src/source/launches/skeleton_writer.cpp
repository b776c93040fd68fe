#include "source/launches/skeleton_writer.hpp"

#include "source/launches/declarations_writer.hpp"
#include "source/launches/library_names.hpp"
#include "source/launches/translator.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

namespace cukload::detail::launches {
namespace {

constexpr std::string_view own_prefix = "__cukload_";
/// Past this much text, statements are left out, and so reported as unresolved.
constexpr std::size_t max_bytes = std::size_t{16} << 20U;

std::optional<Group> group_of(std::string_view word) {
  const bool is_grouped =
      word.starts_with(own_prefix) && word.size() > own_prefix.size() + 2 && word[own_prefix.size() + 1] == '_';
  return is_grouped ? std::optional(static_cast<Group>(word[own_prefix.size()])) : std::nullopt;
}

Group group_called_by(LaunchSite::Kind kind) {
  if (kind == LaunchSite::Kind::function) return Group::function;
  if (kind == LaunchSite::Kind::hidden) return Group::hidden;
  return kind == LaunchSite::Kind::method_template ? Group::method_template : Group::method;
}

class SkeletonWriter {
public:
  explicit SkeletonWriter(const HostProgram& program) : program_(&program), text_(&program.text()) {}

  Draft write() && {
    for (const ParsedFunction& function : program_->functions()) {
      if (!function.names_a_launcher) continue;
      if (function.is_root()) write_root(function);
      if (function.owner == nullptr && function.name == "operator" && function.is_template) note_operator();
    }
    for (const Entity* entity : program_->instantiations()) write_instantiation(*entity);
    while (!pending_.empty()) {
      const std::string name = std::move(pending_.back());
      pending_.pop_back();
      write_group(name);
    }
    Draft draft{.uses = std::move(uses_), .merged = std::move(merged_)};
    const std::vector<Line> imitations = write_imitations();
    for (const Helper& helper : helpers())
      draft.lines.push_back(line(std::string(helper.code), std::string(helper.name)));
    std::ranges::copy(imitations, std::back_inserter(draft.lines));
    std::ranges::move(declarations_, std::back_inserter(draft.lines));
    std::ranges::move(definitions_, std::back_inserter(draft.lines));
    return draft;
  }

private:
  void demand(const std::string& name) {
    if (demanded_.insert(name).second) pending_.push_back(name);
  }

  Line line(std::string text, std::string group, bool is_statement = false) {
    Line made{.text = std::move(text), .group = std::move(group), .is_statement = is_statement};
    bytes_ += made.text.size();
    std::set<std::string_view> seen;
    for (const std::string_view word : words_of(made.text)) {
      if (!seen.insert(word).second) continue;
      words_.emplace(word);
      if (word.starts_with(own_prefix)) made.needs.emplace_back(word);
      if (group_of(word)) demand(std::string(word));
    }
    return made;
  }

  void note(const std::string& group, const LaunchSite& site, bool is_in_lambda = false) {
    const MacroToken& name = (*text_)[site.at];
    Use use{.group = group, .mark = site.mark(), .site = name.site, .is_in_lambda = is_in_lambda};
    if (site.kind == LaunchSite::Kind::kernel || site.kind == LaunchSite::Kind::constant) {
      use.kernel = qualified_name(site.scope != nullptr ? *site.scope : Scope(), name.text);
    } else if (site.kind == LaunchSite::Kind::parameter_call || site.kind == LaunchSite::Kind::lambda_call) {
      use.calls_lambda = true;
    } else {
      use.callee = own_name(group_called_by(site.kind), name.text);
      demand(use.callee);
    }
    uses_.push_back(std::move(use));
  }

  /// Any expression may call an operator template.
  void note_operator() {
    const std::string callee = own_name(Group::hidden, "operator");
    uses_.push_back({.group = own_name(Group::root, "operator"), .callee = callee});
    demand(callee);
  }

  /// Notes each site, and gives the statements that can be written.
  std::vector<Line> statements(const ParsedFunction& function, const std::string& group) {
    std::vector<Line> lines;
    const std::vector<LaunchSite> sites = find_sites(*program_, function);
    Translator translator(*program_, function, sites);
    for (const LaunchSite& site : sites) {
      const auto text =
          bytes_ > max_bytes ? std::nullopt : translator.attempt([&] { return translator.statement(site); });
      if (text) lines.push_back(line(*text, group, true));
      const bool is_in_lambda =
          !text && std::ranges::any_of(program_->locals(function).regions_at(site.at), &Region::is_lambda);
      note(group, site, is_in_lambda);
    }
    return lines;
  }

  void define(const Scope& scope, const std::string& head, const std::string& group, std::vector<Line> body) {
    definitions_.push_back(line(in_namespaces(scope, head + " {", false), group));
    std::ranges::move(body, std::back_inserter(definitions_));
    definitions_.push_back(line(std::string(scope.size() + 1, '}'), group));
  }

  void define_root(const Scope& scope, const std::string& group, std::vector<Line> body) {
    if (!body.empty()) define(scope, "inline __device__ void " + group + "()", group, std::move(body));
  }

  std::string next_root() { return own_name(Group::root, std::to_string(root_count_++)); }

  void write_root(const ParsedFunction& function) {
    const std::string group = next_root();
    define_root(function.scope, group, statements(function, group));
  }

  void write_instantiation(const Entity& entity) {
    if (entity.kind != Entity::Kind::function) {
      write_class_instantiation(entity);
      return;
    }
    const std::size_t name = entity.name_at;
    ParsedFunction function{.entity = &entity, .scope = entity.scope, .body = {name, name + 1}};
    const std::vector<LaunchSite> sites = find_sites(*program_, function);
    function.parameters = read_parameters(*text_, entity.parameters);
    const std::string group = next_root();
    Translator translator(*program_, function);
    std::vector<Line> body;
    for (const LaunchSite& site : sites) {
      if (auto text = translator.attempt([&] { return translator.instantiation(site); }))
        body.push_back(line(*text, group, true));
      note(group, site);
    }
    define_root(entity.scope, group, std::move(body));
  }

  /// It instantiates every member that isn't a template itself.
  void write_class_instantiation(const Entity& entity) {
    const TokenRange type{entity.tokens.begin + 2, text_->after_name(entity.tokens.begin + 2)};
    const std::size_t name = text_->before_arguments(type.end - 1);
    std::set<std::string_view> methods{(*text_)[name].text};
    for (const Class* named : program_->classes((*text_)[name].text))
      methods.insert(named->methods.begin(), named->methods.end());
    const ParsedFunction function{.entity = &entity, .scope = entity.scope};
    Translator translator(*program_, function);
    const std::optional<std::string> object = translator.attempt([&] { return translator.exact(type); });
    const std::string group = next_root();
    std::vector<Line> body;
    for (const std::string_view method : methods) {
      if (!program_->launches(method)) continue;
      const std::string callee = own_name(Group::method, method);
      const std::string mark = own_name(Group::site, std::to_string(name).append("_").append(method));
      if (object)
        body.push_back(line(std::string(callee).append("(__cukload_rvalue< " + *object + "*>()); /* " + mark + " */"),
                            group, true));
      uses_.push_back({.group = group, .mark = mark, .callee = callee});
      demand(callee);
    }
    if (program_->launches((*text_)[name].text)) note(group, {LaunchSite::Kind::hidden, name});
    define_root(entity.scope, group, std::move(body));
  }

  [[nodiscard]] std::vector<const ParsedFunction*> members(Group group, std::string_view name) const {
    const bool is_free = group == Group::function || group == Group::function_result;
    const HostProgram::Functions all = is_free ? program_->free_functions(name) : program_->methods(name);
    std::vector<const ParsedFunction*> found(all.begin(), all.end());
    if (group == Group::hidden) std::ranges::copy(program_->free_functions(name), std::back_inserter(found));
    std::set<std::string_view> launching_classes;
    for (const ParsedFunction* function : found) {
      if (function->owner != nullptr && function->names_a_launcher) launching_classes.insert(function->owner->name);
    }
    std::erase_if(found, [&](const ParsedFunction* function) {
      if ((function->role == ParsedFunction::Role::hidden) != (group == Group::hidden)) return true;
      if (group == Group::method_template) return !function->is_template && !function->is_specialisation;
      if (group != Group::method) return false;
      // One that launches nothing matters only where it hides one that does.
      return function->is_template ||
             (!launching_classes.contains(function->owner->name) &&
              (function->owner->bases.empty() || function->role == ParsedFunction::Role::implicit));
    });
    return found;
  }

  /// Overloads for the objects of other classes. They also let a call find the rest by their arguments.
  void write_fallbacks(Group group, std::string_view name) {
    const std::string own = own_name(group, name);
    std::string text = "template <class> __device__ void " + own + "();";
    const bool has_plain = !std::ranges::all_of(program_->methods(name), &ParsedFunction::is_template);
    if (group == Group::method || (group == Group::method_template && has_plain)) {
      text += " __device__ void " + own + "(const void*, ...);";
    } else if (group == Group::method_result) {
      text += " template <class __cukload_T> __device__ auto " + own +
              "(__cukload_T* __cukload_o, ...) -> decltype(__cukload_o->" + std::string(name) + "());";
    }
    declarations_.push_back(line(text, own));
  }

  void write_group(const std::string& own) {
    const Group group = group_of(own).value_or(Group::root);
    const std::string_view name = std::string_view(own).substr(own_prefix.size() + 2);
    if (group == Group::imitation) imitated_.emplace_back(name);
    if (group == Group::root || group == Group::site || group == Group::imitation) return;
    const std::vector<const ParsedFunction*> functions = members(group, name);
    if (group == Group::hidden) {
      for (const ParsedFunction* function : functions) {
        if (!function->is_root()) std::ignore = statements(*function, own);
      }
      return;
    }
    if (group != Group::function && group != Group::function_result) write_fallbacks(group, name);
    write_overloads(group, own, functions);
  }

  void write_overloads(Group group, const std::string& own, const std::vector<const ParsedFunction*>& functions) {
    const auto rivals = std::ranges::count_if(functions, [](const ParsedFunction* function) {
      return !function->is_specialisation && (!function->body.empty() || !function->is_template);
    });
    const bool has_bodies = group != Group::function_result && group != Group::method_result;
    std::set<std::string> declared;
    // Overloads that differ only in what is left out become one function.
    std::map<std::pair<Scope, std::string>, std::vector<Line>> bodies;
    for (const ParsedFunction* function : functions) {
      SignatureStyle style{.group = group, .is_overloaded = rivals > 1, .with_defaults = true};
      if (function->is_specialisation && function->specialised_owner.empty()) {
        const auto primary = std::ranges::find_if(functions, [&](const ParsedFunction* other) {
          return other->is_template && other->parameters.size() == function->parameters.size();
        });
        if (!has_bodies || primary == functions.end() || function->owner != nullptr) continue;
        style.primary = *primary;
      }
      const std::optional<std::string> prototype = signature(*program_, *function, style);
      style.with_defaults = false;
      const std::optional<std::string> head = signature(*program_, *function, style);
      std::vector<Line> body = has_bodies && !function->is_root() ? statements(*function, own) : std::vector<Line>{};
      if (!prototype || !head) continue;
      const std::string declaration = in_namespaces(function->scope, *prototype + ";");
      if (declared.insert(declaration).second) declarations_.push_back(line(declaration, own));
      if (!has_bodies || function->body.empty()) continue;
      note_merging(*function, *head, !body.empty());
      std::ranges::move(body, std::back_inserter(bodies[{function->scope, *head}]));
    }
    for (auto& [head, body] : bodies) define(head.first, head.second, own, std::move(body));
  }

  void note_merging(const ParsedFunction& function, const std::string& head, bool launches) {
    const Entity& entity = *function.entity;
    if (entity.kind != Entity::Kind::function || text_->is(entity.name_at - 1, "~")) return;
    const auto [other, is_first] =
        launching_overloads_.try_emplace({function.scope, head, entity.names.front()}, launches);
    if (!is_first && (launches || other->second)) merged_.push_back(entity.name_at);
  }

  std::vector<Line> imitation_lines() {
    std::map<std::size_t, const Class*> in_order;
    for (const std::string& name : imitated_) {
      for (const Class* named : program_->classes(name)) {
        if (named->outer == nullptr) in_order[named->entity->tokens.begin] = named;
      }
    }
    std::vector<Line> lines;
    const auto add = [&](const Class& named, const std::optional<std::string>& text) {
      if (text) lines.push_back(line(*text, own_name(Group::imitation, named.name)));
    };
    for (const auto& [at, named] : in_order) add(*named, imitation_declaration(*program_, *named));
    for (const auto& [at, named] : in_order) {
      if (!named->entity->body.empty()) add(*named, imitation_definition(*program_, *named, words_));
    }
    return lines;
  }

  /// A member's type may name more classes and members, so this repeats until it names nothing new.
  std::vector<Line> write_imitations() {
    constexpr int max_rounds = 16;
    std::vector<Line> lines;
    std::size_t word_count = 0;
    for (int round = 0; round < max_rounds && word_count != words_.size(); ++round) {
      word_count = words_.size();
      lines = imitation_lines();
      for (const std::string& name : std::exchange(pending_, {})) {
        if (group_of(name) == Group::imitation) write_group(name);
      }
    }
    return lines;
  }

  const HostProgram* program_;
  const TokenReader* text_;
  std::vector<Line> declarations_;
  std::vector<Line> definitions_;
  std::vector<Use> uses_;
  std::map<std::tuple<Scope, std::string, std::string_view>, bool> launching_overloads_;
  std::vector<std::size_t> merged_;
  std::unordered_set<std::string> words_;
  std::unordered_set<std::string> demanded_;
  std::vector<std::string> pending_;
  std::vector<std::string> imitated_;
  std::size_t root_count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t begin = at;
    while (at < line.size() && is_word(line[at])) ++at;
    if (at > begin && !is_digit(line[begin])) words.push_back(line.substr(begin, at - begin));
  }
  return words;
}

bool is_root_group(std::string_view group) { return group_of(group) == Group::root; }

Draft write_skeletons(const HostProgram& program) { return SkeletonWriter(program).write(); }

}  // namespace cukload::detail::launches
