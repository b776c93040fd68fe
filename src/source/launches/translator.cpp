#include "source/launches/translator.hpp"

#include "source/keywords.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail::launches {
namespace {

constexpr std::size_t max_translation_depth = 256;
/// Constants that are each made of several others grow exponentially as they are written out.
constexpr std::size_t max_steps = 50'000;

constexpr std::string_view storage_words =
    "static extern inline typedef mutable thread_local register constinit struct class enum union virtual explicit "
    "friend __host__ __device__ __constant__ __managed__ __forceinline__ __inline__ __restrict__ __restrict "
    "__grid_constant__";

}  // namespace

Translator::Translator(const HostProgram& program, const ParsedFunction& function, std::span<const LaunchSite> sites)
    : program_(&program), text_(&program.text()), sites_(sites), place_{&function, function.owner, &function.scope} {}

Translator::Translator(const HostProgram& program, const Class& owner)
    : program_(&program), text_(&program.text()), place_{nullptr, &owner, &owner.scope} {}

Translator::Visit::Visit(Translator& translator, Place place) : translator_(&translator), outer_(translator.place_) {
  if (translator.depth_ >= max_translation_depth) throw Untranslatable();
  ++translator.depth_;
  translator.place_ = place;
}

Translator::Visit::~Visit() {
  --translator_->depth_;
  translator_->place_ = outer_;
}

std::optional<std::string> Translator::attempt(const std::function<std::string()>& action) {
  if (depth_ == 0) steps_ = 0;
  const std::size_t lambda_count = lambdas_.size();
  try {
    const Visit visit(*this, place_);
    return action();
  } catch (const Untranslatable&) {
    lambdas_.resize(lambda_count);
    return std::nullopt;
  }
}

void Translator::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ > max_steps) throw Untranslatable();
}

void Translator::append(std::string& out, std::size_t at) {
  spend(1);
  const MacroToken& token = (*text_)[at];
  if (contains(token.text, "\n")) throw Untranslatable();
  // The halves of `>>` and `<=` must stay together.
  const bool joins = !token.spaced && token.kind == TokenKind::punctuation;
  out.append(out.empty() || joins ? "" : " ").append(token.text);
}

std::string Translator::exact(TokenRange range) {
  const Visit visit(*this, place_);
  const TokenReader& text = *text_;
  std::string out;
  for (std::size_t at = range.begin; at < range.end;) {
    const bool is_root =
        text.is(at, "::") && (at == range.begin || text.name_begin(at + 1) == at) && !text.is(at - 1, ")");
    if (text.is_any(at, "sizeof decltype alignof") && text.is(at + 1, "(")) {
      out += " " + unevaluated(at);
      at = text.after(at + 1);
    } else if (is_root || (text[at].is_word() && (at == range.begin || !text.is_member(at)))) {
      const Piece piece = head(at, Need::value);
      out.append(out.empty() ? "" : " ").append(piece.text);
      at = piece.end;
    } else {
      append(out, at++);
    }
  }
  return out;
}

std::string Translator::unevaluated(std::size_t keyword) {
  const TokenRange inside = text_->inside(keyword + 1);
  if (text_->is(keyword, "decltype") && inside.end == inside.begin + 1) {
    const Meaning meaning = look_up(inside.begin);
    const Symbol* symbol = meaning.symbol;
    if (symbol != nullptr && !symbol->is_auto && !symbol->is_generic && !symbol->is_pack &&
        symbol->kind != Symbol::Kind::template_parameter) {
      const Visit visit(*this, meaning.place);
      return "__cukload_id<" + declaration(*symbol) + " >";
    }
    if (symbol != nullptr && symbol->kind == Symbol::Kind::variable)
      return "decltype(__cukload_decay(" + typed(inside) + "))";
  }
  return std::string((*text_)[keyword].text) + "(" + (is_type(inside) ? exact(inside) : typed(inside)) + ")";
}

std::size_t Translator::append_type_part(std::string& out, TokenRange range) {
  const TokenReader& text = *text_;
  const std::size_t at = range.begin;
  if (text.is_any(at, "alignas __align__ __attribute__")) return text.after(at + 1);
  if (text.is_any(at, storage_words) || text[at].kind == TokenKind::literal) return at + 1;
  if (text.is(at, "[")) {
    // An array whose length is known only at run time decays like any other.
    if (!text.is(at + 1, "[")) out += "[" + attempt([&] { return exact(text.inside(at)); }).value_or("1") + "]";
    return text.after(at);
  }
  if ((!text[at].is_word() && !text.is(at, "::")) || among(text[at], qualifiers) || among(text[at], type_keywords)) {
    append(out, at);
    return at + 1;
  }
  std::size_t end = text.is(at, "decltype") ? text.after(at + 1) : text.after_name(at);
  if (text.is(end, "::")) end = text.after_name(end);
  out += " " + exact({at, std::min(end, range.end)});
  return end;
}

std::string Translator::declaration(const Symbol& symbol, std::string_view name) {
  const TokenReader& text = *text_;
  const bool is_const = text.has(symbol.specifiers, "const") || text.has(symbol.declarator, "*");
  std::string out = text.has(symbol.specifiers, "constexpr") && !is_const ? "const" : "";
  for (const TokenRange range : {symbol.specifiers, symbol.declarator}) {
    for (std::size_t at = range.begin; at < range.end;) {
      if (at == symbol.name) out.append(" ").append(name);
      const bool is_skipped = at == symbol.name || text.is(at, "constexpr") || (name.empty() && text.is(at, "..."));
      at = is_skipped ? at + 1 : append_type_part(out, {at, range.end});
    }
  }
  return out;
}

std::string Translator::constant(const Symbol& symbol) {
  if (symbol.kind == Symbol::Kind::enumerator) {
    return "((" + (symbol.initialiser.empty() ? "0" : exact(symbol.initialiser)) + ") + " +
           std::to_string(symbol.index) + ")";
  }
  if (!symbol.is_constant || symbol.is_element) throw Untranslatable();
  if (symbol.is_auto)
    return "(" + exact(symbol.is_direct ? text_->inside(symbol.initialiser.begin) : symbol.initialiser) + ")";
  const std::string type = "__cukload_id<" + declaration(symbol) + " >";
  if (symbol.initialiser.empty()) return "(" + type + "{})";
  if (symbol.is_direct) return "(" + type + exact(symbol.initialiser) + ")";
  return "static_cast<" + type + " >(" + exact(symbol.initialiser) + ")";
}

std::string Translator::variable(const Symbol& symbol, bool is_const) {
  if (!symbol.is_auto) {
    return std::string("__cukload_lvalue<") + (is_const ? "const " : "") + "__cukload_id<" + declaration(symbol) +
           " > >()";
  }
  TokenRange value = symbol.initialiser;
  if (value.empty()) throw Untranslatable();
  if (symbol.is_direct) value = text_->inside(value.begin);
  value.end = symbol.is_direct ? text_->find(value, ",") : value.end;
  std::string source = "(" + typed(value) + (symbol.is_element && !symbol.is_direct ? ")[0]" : ")");
  const bool is_reference = text_->is_any(symbol.declarator.begin, "& &&");
  if (is_reference) return source;
  if (symbol.is_constant && text_->is(symbol.declarator.begin, "*")) {
    return "(&__cukload_lvalue<const decltype(__cukload_decay(*" + source + "))>())";
  }
  return "__cukload_copy(" + source + ")";
}

std::string Translator::template_parameters(std::span<const Symbol> parameters, bool with_defaults) {
  std::vector<std::string> parts;
  for (const Symbol& parameter : parameters) {
    parts.push_back(exact(parameter.specifiers));
    if (parameter.name == nowhere) parts.back() += " __cukload_unnamed" + std::to_string(parameter.specifiers.begin);
    if (with_defaults && !parameter.initialiser.empty()) parts.back() += " = " + exact(parameter.initialiser);
  }
  return join(parts, ", ");
}

std::string Translator::result() {
  const TokenRange range = place_.function->result;
  if (range.empty() || text_->has(range, "auto")) throw Untranslatable();
  return "__cukload_id<" + declaration({.specifiers = range}) + " >";
}

std::string Translator::class_name(const Class& owner, bool is_original) {
  const Visit visit(*this, {nullptr, &owner, &owner.scope});
  std::string name;
  if (owner.outer != nullptr) {
    if (owner.is_dependent) throw Untranslatable();
    name = original(*owner.outer, owner.name);
  } else {
    const bool imitated = !is_original && program_->is_imitated(owner.name);
    name = "::" + qualified_name(owner.scope, imitated ? own_name(Group::imitation, owner.name) : owner.name);
  }
  if (!owner.specialised_for.empty()) return name + exact(owner.specialised_for);
  std::vector<std::string> names;
  for (const Symbol& parameter : owner.template_parameters) {
    names.push_back(parameter.name == nowhere ? "__cukload_unnamed" + std::to_string(parameter.specifiers.begin)
                                              : std::string((*text_)[parameter.name].text));
    if (parameter.is_pack) names.back() += "...";
  }
  return names.empty() ? name : name + "<" + join(names, ", ") + ">";
}

std::string Translator::self() {
  if (place_.owner == nullptr) throw Untranslatable();
  const ParsedFunction* function = place_.function;
  if (function != nullptr && !function->specialised_owner.empty()) {
    const Visit visit(*this, {nullptr, nullptr, place_.scope});
    return exact(function->specialised_owner);
  }
  return class_name(*place_.owner, false);
}

std::string Translator::original(const Class& owner, std::string_view member) {
  return class_name(owner, true).append("::").append(member);
}

std::string Translator::parameter_name(const Symbol& parameter) {
  const std::string index = std::to_string(parameter.index);
  return parameter.lambda == nowhere ? "__cukload_p" + index
                                     : "__cukload_p" + std::to_string(parameter.lambda) + "_" + index;
}

}  // namespace cukload::detail::launches
