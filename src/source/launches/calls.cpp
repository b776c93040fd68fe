// The part of Translator that writes the statement for a site.

#include "source/launches/translator.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::detail::launches {
namespace {

using Candidates = std::span<const ParsedFunction* const>;

/// The parameter that takes an argument; null if there is none.
const Symbol* parameter_for(const ParsedFunction& function, std::size_t index) {
  const std::vector<Symbol>& parameters = function.parameters;
  if (index < parameters.size()) return &parameters[index];
  return !parameters.empty() && parameters.back().is_pack ? &parameters.back() : nullptr;
}

bool takes(const ParsedFunction& function, std::size_t count) {
  if (count >= function.parameters.size()) return count == 0 || parameter_for(function, count - 1) != nullptr;
  return function.parameters[count].is_optional || function.parameters[count].is_pack;
}

/// The template parameters that an argument may decide, when the first `given` are written out.
std::vector<const Symbol*> decided_by(const TokenReader& text, const ParsedFunction& function, std::size_t index,
                                      std::size_t given) {
  std::vector<const Symbol*> decided;
  const Symbol* parameter = parameter_for(function, index);
  if (parameter == nullptr) return decided;
  if (parameter->is_auto) decided.push_back(parameter);
  for (const Symbol& own : function.template_parameters) {
    if ((own.index >= given || (own.is_pack && given != nowhere)) && mentions(text, *parameter, text[own.name].text))
      decided.push_back(&own);
  }
  return decided;
}

/// Whether `name<given arguments>` is one function, with no call to deduce from.
bool is_complete(const TokenReader& text, Candidates candidates, std::size_t given) {
  if (candidates.size() != 1) return false;
  const ParsedFunction& function = *candidates.front();
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    if (!decided_by(text, function, i, given).empty()) return false;
  }
  return std::ranges::all_of(function.template_parameters,
                             [&](const Symbol& own) { return own.index < given || own.is_optional || own.is_pack; });
}

bool tells_apart(const TokenReader& text, Candidates candidates, std::size_t index) {
  const Symbol* first = parameter_for(*candidates.front(), index);
  return std::ranges::any_of(candidates.subspan(1), [&](const ParsedFunction* other) {
    const Symbol* second = parameter_for(*other, index);
    return first == nullptr || second == nullptr || !text.same(first->specifiers, second->specifiers) ||
           text.has(first->declarator, "*") != text.has(second->declarator, "*");
  });
}

}  // namespace

std::vector<const ParsedFunction*> Translator::overloads(HostProgram::Functions all) {
  std::vector<const ParsedFunction*> found(all.begin(), all.end());
  std::erase_if(found, [](const ParsedFunction* function) { return function->is_specialisation; });
  // A prototype is no rival of its own definition.
  std::vector<const ParsedFunction*> defined = found;
  std::erase_if(defined, [](const ParsedFunction* function) { return function->body.empty(); });
  std::erase_if(found, [&](const ParsedFunction* prototype) {
    return prototype->body.empty() && std::ranges::any_of(defined, [&](const ParsedFunction* definition) {
             return definition->parameters.size() == prototype->parameters.size() &&
                    definition->owner == prototype->owner &&
                    definition->template_parameters.size() == prototype->template_parameters.size();
           });
  });
  return found;
}

std::vector<TokenRange> Translator::template_arguments(std::size_t name) const {
  const std::size_t end = text_->after_arguments(name + 1);
  return end == name + 1 ? std::vector<TokenRange>{}
                         : text_->split({name + 2, end - 1}, TokenReader::List::declarations);
}

std::size_t Translator::given_count(std::size_t name) const {
  const std::vector<TokenRange> given = template_arguments(name);
  return !given.empty() && text_->is(given.back().end - 1, "...") ? nowhere : given.size();
}

std::string Translator::callee(std::string_view prefix, std::size_t name) {
  const std::size_t end = text_->after_arguments(name + 1);
  return std::string(prefix) + (end == name + 1 ? "" : "< " + exact({name + 2, end - 1}) + " >");
}

std::string Translator::arguments(Candidates candidates, std::size_t name, std::size_t count,
                                  const Argument& argument) {
  const std::size_t given = given_count(name);
  std::vector<const ParsedFunction*> viable(candidates.begin(), candidates.end());
  std::erase_if(viable, [&](const ParsedFunction* function) { return !takes(*function, count); });
  if (viable.empty()) viable.assign(candidates.begin(), candidates.end());
  spend(viable.size() * count);

  std::vector<std::string> written(count, "__cukload_any()");
  std::vector<const Symbol*> known;
  std::vector<const Symbol*> doubtful;
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<const Symbol*> decided;
    for (const ParsedFunction* function : viable)
      std::ranges::copy(decided_by(*text_, *function, i, given), std::back_inserter(decided));
    if (decided.empty() && (viable.size() < 2 || !tells_apart(*text_, viable, i))) continue;
    const std::optional<std::string> translated = attempt([&] { return argument(i); });
    std::ranges::copy(decided, std::back_inserter(translated ? known : doubtful));
    // Nothing is deduced from empty braces, which leaves it to the other arguments.
    if (translated || !decided.empty()) written[i] = translated.value_or("{}");
  }
  for (const Symbol* parameter : doubtful) {
    if (parameter->is_pack || std::ranges::find(known, parameter) == known.end()) throw Untranslatable();
  }
  return join(written, ", ");
}

std::string Translator::arguments(Candidates candidates, std::size_t name, std::size_t open) {
  if (!text_->is(open, "(")) throw Untranslatable();
  const std::vector<TokenRange> parts = text_->split(text_->inside(open), TokenReader::List::expressions);
  // After a pack, there is no telling which parameter takes which argument.
  if (std::ranges::any_of(parts, [&](TokenRange part) { return text_->is(part.end - 1, "..."); })) {
    return typed_list(text_->inside(open));
  }
  return arguments(candidates, name, parts.size(), [&](std::size_t i) { return typed(parts[i]); });
}

std::optional<std::string> Translator::target_type(std::size_t name) {
  const TokenReader& text = *text_;
  std::size_t before = text.name_begin(name) - 1;
  if (text.is(before, "&")) --before;
  if (text.is(before, "=")) {
    const std::size_t left = text.operand_begin(before);
    // In `void (*f)(int) =` that is only the parameter list.
    const Symbol* variable = look_up(text.is(before - 1, ")") ? left - 2 : left).symbol;
    const bool is_whole = text.is(before - 1, ")") || left + 1 == before;
    if (is_whole && variable != nullptr && !variable->is_auto) return declaration(*variable);
  } else if (text.is(before, ")")) {
    const TokenRange type = text.inside(text.operand_begin(before + 1));
    if (!text.is(type.end - 1, "*") && is_type(type)) return exact(type);
  } else if (const std::size_t cast = text.before_arguments(before - 1); text.is(cast, "static_cast")) {
    return exact({cast + 2, before - 1});
  }
  return std::nullopt;
}

std::string Translator::address(const std::string& function, Candidates candidates, std::size_t name) {
  const TokenReader& text = *text_;
  const std::size_t given = given_count(name);
  const bool has_arguments = text.after_arguments(name + 1) != name + 1;
  if (is_complete(text, candidates, given)) return "(void)&" + function + (has_arguments ? "" : "<>");

  const std::optional<std::string> target = target_type(name);
  if (target && candidates.front()->entity->is_kernel) return "(void)static_cast< " + *target + " >(" + function + ")";
  if (!has_arguments) throw Untranslatable();
  return "(void)&" + function;
}

std::string Translator::receiver(std::size_t name) {
  const TokenReader& text = *text_;
  const std::size_t begin = text.name_begin(name);
  if (begin != name) {
    const std::size_t colons = text.is(name - 1, "template") ? name - 2 : name - 1;
    const bool is_nested =
        text.is_member(text.before_arguments(colons - 1)) && text.before_arguments(colons - 1) != look_up(begin).at;
    return std::string("__cukload_rvalue< ") + (is_nested ? "typename " : "") + exact({begin, colons}) + "*>()";
  }
  if (!text.is_member(name)) {
    const bool is_const = place_.function != nullptr && place_.function->is_const;
    return std::string("__cukload_rvalue< ") + (is_const ? "const " : "") + self() + "*>()";
  }
  const std::size_t access = text.is(name - 1, "template") ? name - 2 : name - 1;
  return std::string("__cukload_address(") + (text.is(access, "->") ? "*" : "") +
         typed({text.operand_begin(access), access}) + ")";
}

std::string Translator::kernel_use(const LaunchSite& site) {
  const TokenReader& text = *text_;
  const std::vector<const ParsedFunction*> candidates = overloads(program_->kernels(text[site.at].text, *site.scope));
  if (candidates.empty()) throw Untranslatable();
  const std::string kernel = callee("::" + qualified_name(*site.scope, text[site.at].text), site.at);
  // An imitation would give the instance another name.
  for (const TokenRange argument : template_arguments(site.at)) {
    if (argument.end == text.after_name(argument.begin) &&
        program_->is_imitated(text[text.before_arguments(argument.end - 1)].text)) {
      throw Untranslatable();
    }
  }
  std::size_t at = text.after_arguments(site.at + 1);
  if (!text.is_chevron(at) || is_complete(text, candidates, given_count(site.at))) {
    return address(kernel, candidates, site.at);
  }
  const auto closes_launch = [&] {
    return text.is(at, ">") && text.is(at + 1, ">") && text.is(at + 2, ">") && text.is(at + 3, "(");
  };
  for (; !closes_launch(); at = text.after(at)) spend(1);
  return kernel + "(" + arguments(candidates, site.at, at + 3) + ")";
}

std::string Translator::use(const LaunchSite& site) {
  const TokenReader& text = *text_;
  const std::string_view name = text[site.at].text;
  const std::size_t end = text.after_arguments(site.at + 1);
  lambda_is_called_ = site.kind == LaunchSite::Kind::lambda_call || program_->invokes(name);
  switch (site.kind) {
    case LaunchSite::Kind::kernel: return kernel_use(site);
    case LaunchSite::Kind::constant: {
      const std::size_t begin = text.name_begin(site.at);
      const std::string variable = text.is_member(begin) ? "" : exact({begin, end});
      if (variable.empty() || contains(variable, own_name(Group::imitation, ""))) break;
      return "(void)" + variable;
    }
    case LaunchSite::Kind::function: {
      const std::vector<const ParsedFunction*> candidates = overloads(program_->free_functions(name, *site.scope));
      const std::string function = callee("::" + qualified_name(*site.scope, own_name(Group::function, name)), site.at);
      if (!text.is(end, "(") || is_complete(text, candidates, given_count(site.at))) {
        return address(function, candidates, site.at);
      }
      return function + "(" + arguments(candidates, site.at, end) + ")";
    }
    case LaunchSite::Kind::method: return own_name(Group::method, name) + "(" + receiver(site.at) + ")";
    case LaunchSite::Kind::method_template: {
      const std::string rest = arguments(overloads(program_->methods(name)), site.at, end);
      return callee(own_name(Group::method_template, name), site.at) + "(" + receiver(site.at) +
             (rest.empty() ? "" : ", ") + rest + ")";
    }
    case LaunchSite::Kind::object:
      if (end == site.at + 1) break;
      return own_name(Group::method, name) + "(__cukload_rvalue< " + exact({text.name_begin(site.at), end}) + "*>())";
    case LaunchSite::Kind::lambda_call:
    case LaunchSite::Kind::parameter_call: {
      const std::size_t begin = text.call_of(site.at);
      const std::size_t open = text.after_arguments(begin);
      const std::string rest = typed_list(text.inside(open));
      if (open != begin) {
        const std::string call = typed({site.at, site.at + 1}) + ".__cukload_body->template operator()";
        return callee(call, begin - 1) + "(" + rest + ")";
      }
      return "__cukload_call(" + typed({site.at, site.at + 1}) + (rest.empty() ? "" : ", ") + rest + ")";
    }
    case LaunchSite::Kind::hidden: break;
  }
  throw Untranslatable();
}

std::string Translator::statement(const LaunchSite& site, const Region* within) {
  const FunctionBody& locals = program_->locals(*place_.function);
  if (!locals.is_complete()) throw Untranslatable();
  std::string guards;
  for (const Region* region : locals.regions_at(site.at)) {
    if (region == within) break;
    if (region->is_lambda()) continue;
    guards.insert(
        0, std::string("if constexpr (") + (region->is_else ? "!" : "!!") + "(" + exact(region->condition) + ")) ");
  }
  has_pack_ = false;
  std::string text = use(site);
  // The site lies in a fold or a list that expands the pack.
  if (has_pack_ && !contains(text, "...")) text = "__cukload_each((" + text + ", 0)...)";
  return guards + text + "; /* " + site.mark() + " */ ";
}

std::string Translator::instantiation(const LaunchSite& site) {
  const ParsedFunction& function = *place_.function;
  const std::string_view name = (*text_)[site.at].text;
  const auto argument = [&](std::size_t i) {
    return "__cukload_lvalue< " + declaration(function.parameters[i]) + " >()";
  };
  const std::size_t count = function.parameters.size();
  std::string text;
  if (site.kind == LaunchSite::Kind::function) {
    const std::vector<const ParsedFunction*> candidates = overloads(program_->free_functions(name, *site.scope));
    text = callee("::" + qualified_name(*site.scope, own_name(Group::function, name)), site.at);
    text += "(" + arguments(candidates, site.at, count, argument) + ")";
  } else if (site.kind == LaunchSite::Kind::method_template) {
    const std::string rest = arguments(overloads(program_->methods(name)), site.at, count, argument);
    text = callee(own_name(Group::method_template, name), site.at) + "(" + receiver(site.at) +
           (rest.empty() ? "" : ", ") + rest + ")";
  } else {
    text = use(site);
  }
  return text + "; /* " + site.mark() + " */";
}

}  // namespace cukload::detail::launches
