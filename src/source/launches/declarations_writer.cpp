#include "source/launches/declarations_writer.hpp"

#include "source/launches/translator.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail::launches {
namespace {

bool gives_result(Group group) { return group == Group::function_result || group == Group::method_result; }

std::string template_header(const HostProgram& program, const ParsedFunction& function, const SignatureStyle& style,
                            Translator& translator) {
  if (style.primary != nullptr) return "template <> ";
  // A method's own parameters come first, so that a call can give them, while its object gives the class's.
  std::vector<std::string> lists{translator.template_parameters(function.template_parameters, style.with_defaults)};
  if (function.owner != nullptr && function.specialised_owner.empty()) {
    lists.push_back(
        Translator(program, *function.owner).template_parameters(function.owner->template_parameters, false));
  }
  std::erase(lists, "");
  if (lists.empty()) return "";
  return "template < " + join(lists, ", ") + " > ";
}

/// The `requires` clause that follows the template header or the parameters.
std::string constraint(const TokenReader& text, const ParsedFunction& function, Translator& translator) {
  const Entity& entity = *function.entity;
  const TokenRange trailer{entity.parameters.end + 1, entity.body.empty() ? entity.tokens.end - 1 : entity.body.begin};
  if (const std::size_t at = text.find(trailer, "requires"); at < trailer.end)
    return " " + translator.exact({at, trailer.end});
  if (!text.is(function.result.begin, "requires")) return "";
  std::size_t end = function.result.begin;
  while (end == function.result.begin || text.is_any(end, "&& ||")) {
    end = text.is(end + 1, "(") ? text.after(end + 1) : text.after_name(end + 1);
  }
  return " " + translator.exact({function.result.begin, end});
}

std::string parameter_list(const HostProgram& program, const ParsedFunction& function, const SignatureStyle& style,
                           Translator& translator) {
  std::vector<std::string> parts;
  if (function.owner != nullptr) {
    const bool is_const =
        style.group != Group::method_result || function.is_const || program.text().has(function.result, "static");
    parts.push_back((is_const ? "const " : "") + translator.self() + "*");
  }
  if (style.group == Group::method) return join(parts, ", ");
  const ParsedFunction& model = style.primary != nullptr ? *style.primary : function;
  for (const Symbol& parameter : function.parameters) {
    std::optional<std::string> kept;
    if (style.is_overloaded || program.is_deduced(model, model.parameters[parameter.index])) {
      kept =
          translator.attempt([&] { return translator.declaration(parameter, Translator::parameter_name(parameter)); });
    }
    parts.push_back(kept.value_or("__cukload_any"));
    if (style.with_defaults && !parameter.initialiser.empty()) parts.back() += " = __cukload_any()";
  }
  return join(parts, ", ");
}

std::string class_header(const Class& original, Translator& translator, bool with_defaults) {
  std::string name = "struct " + own_name(Group::imitation, original.name) + translator.exact(original.specialised_for);
  if (!original.entity->is_template) return name;
  return "template < " + translator.template_parameters(original.template_parameters, with_defaults) + " > " + name;
}

std::string member_declaration(const TokenReader& text, const Class& original, const Symbol& member,
                               Translator& translator) {
  const std::string name(text[member.name].text);
  if (member.kind == Symbol::Kind::alias)
    return "using " + name + " = " + translator.exact({member.name, member.name + 1});
  if (member.kind == Symbol::Kind::named_type) {
    return (member.is_type ? "using " + name + " = typename " : "static constexpr auto " + name + " = ") +
           translator.original(original, name);
  }
  if (member.kind == Symbol::Kind::enumerator ||
      (member.is_static && member.is_constant && !member.initialiser.empty())) {
    return "static constexpr auto " + name + " = " + translator.constant(member);
  }

  return (member.is_static ? "static " : "") + translator.declaration(member, name);
}

}  // namespace

std::string in_namespaces(const Scope& scope, const std::string& text, bool is_closed) {
  std::string out;
  for (const std::string& name : scope) out += "namespace " + name + " { ";
  return out + text + std::string(is_closed ? scope.size() : 0, '}');
}

std::optional<std::string> signature(const HostProgram& program, const ParsedFunction& function,
                                     const SignatureStyle& style) {
  const TokenReader& text = program.text();
  Translator translator(program, function);
  return translator.attempt([&] {
    std::string result = "inline __device__ void ";
    if (gives_result(style.group)) {
      result = "__device__ " + translator.result() + " ";
    } else if (function.is_template &&
               (text.has(function.result, "enable_if") || text.has(function.result, "enable_if_t"))) {
      result = "inline __device__ typename __cukload_void< " + translator.result() + " >::__cukload_type ";
    }
    std::string name = own_name(style.group, function.name);
    if (style.primary != nullptr) {
      const std::size_t at = function.entity->name_at + 1;
      name += translator.exact({at, text.after_arguments(at)});
    }
    return template_header(program, function, style, translator) + result + name + "(" +
           parameter_list(program, function, style, translator) + ")" +
           (function.is_template ? constraint(text, function, translator) : "");
  });
}

std::optional<std::string> imitation_declaration(const HostProgram& program, const Class& original) {
  Translator translator(program, original);
  return translator.attempt(
      [&] { return in_namespaces(original.scope, class_header(original, translator, true) + ";"); });
}

std::optional<std::string> imitation_definition(const HostProgram& program, const Class& original,
                                                const std::unordered_set<std::string>& wanted) {
  const TokenReader& text = program.text();
  Translator translator(program, original);
  const std::optional<std::string> header =
      translator.attempt([&] { return class_header(original, translator, false); });
  if (!header) return std::nullopt;
  std::vector<std::string> bases;
  for (TokenRange base : text.split(original.bases, TokenReader::List::declarations)) {
    while (text.is_any(base.begin, "public protected private virtual")) ++base.begin;
    const bool is_library = text.is_any(base.begin, "std thrust") && text.has(base, "enable_shared_from_this");
    if (auto name = translator.attempt([&] { return translator.exact(base); }); name && !is_library)
      bases.push_back(*name);
  }
  std::string body;
  for (const Symbol& member : original.members) {
    if (!wanted.contains(std::string(text[member.name].text))) continue;
    body +=
        translator.attempt([&] { return member_declaration(text, original, member, translator) + "; "; }).value_or("");
  }
  return in_namespaces(original.scope,
                       *header + (bases.empty() ? "" : " : ") + join(bases, ", ") + " { " + body + "};");
}

}  // namespace cukload::detail::launches
