#include "source/launches/sites.hpp"

#include <algorithm>

namespace cukload::detail::launches {
namespace {

class SiteFinder {
public:
  SiteFinder(const HostProgram& program, const ParsedFunction& function)
      : program_(&program), text_(&program.text()), function_(&function), locals_(&program.locals(function)) {}

  std::vector<LaunchSite> find() && {
    for (std::size_t at = function_->body.begin; at < function_->body.end; ++at) {
      if (!(*text_)[at].is_word()) continue;
      if (text_->is_any(at, "decltype sizeof") && text_->is(at + 1, "("))
        unevaluated_end_ = std::max(unevaluated_end_, text_->after(at + 1));
      const Symbol* local = text_->is_member(at) ? nullptr : locals_->find(at);
      if (local != nullptr && local->kind != Symbol::Kind::synonym) {
        note_local(at, *local);
      } else if (program_->is_launching_variable(word(at))) {
        if (std::ranges::count(function_->entity->names, word(at)) == 0)
          sites_.push_back({LaunchSite::Kind::constant, at});
      } else if (program_->launches(word(at)) || (program_->invokes(word(at)) && passes_a_lambda(at))) {
        note_name(at);
      }
    }
    return std::move(sites_);
  }

private:
  [[nodiscard]] std::string_view word(std::size_t at) const { return (*text_)[at].text; }

  [[nodiscard]] bool is_lambda(const Symbol& symbol) const {
    return symbol.kind == Symbol::Kind::variable && locals_->lambda_at(symbol.initialiser.begin) != nullptr;
  }

  [[nodiscard]] bool may_be_lambda(const Symbol& symbol) const {
    return symbol.kind == Symbol::Kind::parameter && symbol.lambda == nowhere && program_->invokes(function_->name) &&
           program_->is_deduced(*function_, symbol) && !text_->has(symbol.declarator, "*");
  }

  [[nodiscard]] bool passes_a_lambda(std::size_t name) const {
    const std::size_t open = text_->after_arguments(name + 1);
    if (!text_->is(open, "(")) return false;
    return std::ranges::any_of(text_->split(text_->inside(open), TokenReader::List::expressions), [&](TokenRange part) {
      // The last word, so that std::forward<F>(f) counts.
      const Symbol* symbol = locals_->find(text_->is(part.end - 1, ")") ? part.end - 2 : part.end - 1);
      return locals_->lambda_at(part.begin) != nullptr ||
             (symbol != nullptr && (is_lambda(*symbol) || may_be_lambda(*symbol)));
    });
  }

  void note_local(std::size_t at, const Symbol& symbol) {
    if (text_->call_of(at) == nowhere) return;
    if (is_lambda(symbol)) sites_.push_back({LaunchSite::Kind::lambda_call, at});
    if (may_be_lambda(symbol)) sites_.push_back({LaunchSite::Kind::parameter_call, at});
  }

  void note_name(std::size_t at) {
    const std::size_t begin = text_->name_begin(at);
    const bool follows_decltype = text_->is(begin, "::") && text_->is(text_->operand_begin(begin), "decltype");
    if (text_->is_member(begin) || follows_decltype) {
      if (text_->is(text_->after_arguments(at + 1), "(")) note_method(at);
      return;
    }
    std::size_t first = text_->is(begin, "::") ? begin + 1 : begin;
    const Scope qualifier = program_->read_namespaces(first);
    if (first > at || (first < at && is_listed(word(first), "std thrust cub cuda"))) return;
    if (first < at || (begin == at && is_own_method(at))) {
      note_method(at);
    } else if (const Global* global = program_->global(at, qualifier, function_->scope)) {
      note_global(at, global->entity->scope);
    } else if (!program_->classes(word(at)).empty()) {
      note_object(at);
    }
  }

  [[nodiscard]] bool is_own_method(std::size_t at) const {
    if (!program_->classes(word(at)).empty() || text_->is_chevron(text_->after_arguments(at + 1))) return false;
    const Class* owner = function_->owner;
    return owner != nullptr && (owner->methods.contains(word(at)) ||
                                (!owner->bases.empty() && program_->global(at, {}, function_->scope) == nullptr));
  }

  void note_method(std::size_t at) {
    if (!program_->classes(word(at)).empty()) {
      note_object(at);
      return;
    }
    const HostProgram::Functions methods = program_->methods(word(at));
    const auto is_plain = [](const ParsedFunction* method) { return !method->is_template && !method->is_root(); };
    if (!text_->is(at + 1, "<") && std::ranges::any_of(methods, is_plain))
      sites_.push_back({LaunchSite::Kind::method, at});
    if (std::ranges::any_of(methods, &ParsedFunction::is_template))
      sites_.push_back({LaunchSite::Kind::method_template, at});
  }

  void note_global(std::size_t at, const Scope& scope) {
    const std::size_t end = text_->after_arguments(at + 1);
    const auto is_plain = [](const ParsedFunction* each) { return !each->is_template && !each->is_specialisation; };
    const HostProgram::Functions kernels = program_->kernels(word(at), scope);
    const HostProgram::Functions functions = program_->free_functions(word(at), scope);
    // A bare name that isn't called means the overload that isn't a template, or else isn't a function's at all.
    const bool is_bare = end == at + 1 && !text_->is(end, "(") && !text_->is_chevron(end);
    if (is_bare && (std::ranges::any_of(kernels, is_plain) || std::ranges::any_of(functions, is_plain))) return;
    if (!program_->classes(word(at)).empty()) {
      note_object(at);
    } else if (!text_->is(end, "(") && std::ranges::any_of(kernels, &ParsedFunction::is_template)) {
      if (at >= unevaluated_end_) sites_.push_back({LaunchSite::Kind::kernel, at, &scope});
    } else if (std::ranges::any_of(functions, &ParsedFunction::is_template)) {
      const bool is_hidden = functions.front()->role == ParsedFunction::Role::hidden;
      if (is_hidden || !text_->is_chevron(end))
        sites_.push_back({is_hidden ? LaunchSite::Kind::hidden : LaunchSite::Kind::function, at, &scope});
    }
  }

  void note_object(std::size_t at) {
    const std::size_t end = text_->after_arguments(at + 1);
    const bool is_own_class = end == at + 1 && function_->owner != nullptr && function_->owner->name == word(at);
    if (is_own_class || text_->is_any(end, ":: * & &&")) return;
    const auto has = [&](ParsedFunction::Role role) {
      return std::ranges::any_of(program_->methods(word(at)), [&](const ParsedFunction* method) {
        return method->role == role && !method->is_root() && method->names_a_launcher;
      });
    };
    if (has(ParsedFunction::Role::implicit)) sites_.push_back({LaunchSite::Kind::object, at});
    if (has(ParsedFunction::Role::hidden)) sites_.push_back({LaunchSite::Kind::hidden, at});
  }

  const HostProgram* program_;
  const TokenReader* text_;
  const ParsedFunction* function_;
  const FunctionBody* locals_;
  std::vector<LaunchSite> sites_;
  std::size_t unevaluated_end_ = 0;  // A kernel that is named there isn't instantiated.
};

}  // namespace

std::string own_name(Group group, std::string_view name) {
  return std::string("__cukload_").append(1, static_cast<char>(group)).append("_").append(name);
}

std::string LaunchSite::mark() const {
  return own_name(Group::site, std::to_string(at) + "_" + std::to_string(static_cast<int>(kind)));
}

std::vector<LaunchSite> find_sites(const HostProgram& program, const ParsedFunction& function) {
  return SiteFinder(program, function).find();
}

}  // namespace cukload::detail::launches
