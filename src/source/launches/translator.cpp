#include "source/launches/translator.hpp"

#include "source/keywords.hpp"
#include "source/launches/library_names.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail::launches {
namespace {

using Kind = Symbol::Kind;

constexpr std::size_t max_depth = 256;
/// Constants that are each made of several others grow exponentially as they are written out.
constexpr std::size_t max_steps = 50'000;

constexpr std::string_view storage_words =
    "static extern inline typedef mutable thread_local register constinit struct class enum union virtual explicit "
    "friend __host__ __device__ __constant__ __managed__ __forceinline__ __inline__ __restrict__ __restrict "
    "__grid_constant__";

}  // namespace

Translator::Translator(const HostProgram& program, const Function& function, std::span<const Site> sites)
    : program_(&program), text_(&program.text()), sites_(sites), place_{&function, function.owner, &function.scope} {}

Translator::Translator(const HostProgram& program, const Class& owner)
    : program_(&program), text_(&program.text()), place_{nullptr, &owner, &owner.scope} {}

Translator::Visit::Visit(Translator& translator, Place place) : translator_(&translator), outer_(translator.place_) {
  if (translator.depth_ >= max_depth) throw Untranslatable();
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
    const bool is_root = text.is(at, "::") && (at == range.begin || text.name_begin(at + 1) == at) && !text.is(at - 1, ")");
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
    if (symbol != nullptr && !symbol->is_auto && !symbol->is_pack && symbol->kind != Kind::template_parameter) {
      const Visit visit(*this, meaning.place);
      return "__cukload_id<" + declaration(*symbol) + " >";
    }
    if (symbol != nullptr && symbol->kind == Kind::variable) return "decltype(__cukload_decay(" + typed(inside) + "))";
  }
  return std::string((*text_)[keyword].text) + "(" + (is_type(inside) ? exact(inside) : typed(inside)) + ")";
}

std::string Translator::declaration(const Symbol& symbol, std::string_view name) {
  const TokenReader& text = *text_;
  std::string out;
  for (const TokenRange range : {symbol.specifiers, symbol.declarator}) {
    for (std::size_t at = range.begin, end = 0; at < range.end; at = end) {
      end = at + 1;
      if (at == symbol.name) {
        out.append(" ").append(name);
      } else if (text.is(at, "constexpr")) {
        out += text.has(symbol.specifiers, "const") || text.has(symbol.declarator, "*") ? "" : " const";
      } else if (text.is_any(at, "alignas __align__ __attribute__")) {
        end = text.after(at + 1);
      } else if (text.is(at, "[")) {
        end = text.after(at);
        // An array whose length is known only at run time decays like any other.
        if (!text.is(at + 1, "[")) out += "[" + attempt([&] { return exact(text.inside(at)); }).value_or("1") + "]";
      } else if (text.is_any(at, storage_words) || text[at].kind == TokenKind::literal) {
        continue;
      } else if (text[at].is_word() || text.is(at, "::")) {
        if (!among(text[at], qualifiers) && !among(text[at], type_keywords)) end = text.after_name(at);
        if (text.is(at, "decltype")) end = text.after_name(text.after(at + 1));
        if (text.is(at, "decltype") && !text.is(text.after(at + 1), "::")) end = text.after(at + 1);
        out += " " + exact({at, std::min(end, range.end)});
      } else {
        append(out, at);
      }
    }
  }
  return out;
}

std::string Translator::constant(const Symbol& symbol) {
  if (symbol.kind == Kind::enumerator) {
    return "((" + (symbol.initialiser.empty() ? "0" : exact(symbol.initialiser)) + ") + " + std::to_string(symbol.index) + ")";
  }
  if (!symbol.is_constant || symbol.is_element) throw Untranslatable();
  if (symbol.is_auto) return "(" + exact(symbol.is_direct ? text_->inside(symbol.initialiser.begin) : symbol.initialiser) + ")";
  const std::string type = "__cukload_id<" + declaration(symbol) + " >";
  if (symbol.initialiser.empty()) return "(" + type + "{})";
  if (symbol.is_direct) return "(" + type + exact(symbol.initialiser) + ")";
  return "static_cast<" + type + " >(" + exact(symbol.initialiser) + ")";
}

std::string Translator::variable(const Symbol& symbol, bool is_const) {
  if (!symbol.is_auto) {
    return std::string("__cukload_lvalue<") + (is_const ? "const " : "") + "__cukload_id<" + declaration(symbol) + " > >()";
  }
  TokenRange value = symbol.initialiser;
  if (value.empty()) throw Untranslatable();
  if (symbol.is_direct) value = text_->inside(value.begin);
  value.end = symbol.is_direct ? text_->find(value, ",") : value.end;
  const std::string source = "(" + typed(value) + (symbol.is_element && !symbol.is_direct ? ")[0]" : ")");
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
  const Function* function = place_.function;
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
  return parameter.lambda == nowhere ? "__cukload_p" + index : "__cukload_p" + std::to_string(parameter.lambda) + "_" + index;
}

bool Translator::inherits(const Class& owner, std::string_view name, std::size_t depth) const {
  for (std::size_t at = owner.bases.begin; at < owner.bases.end && depth > 0; at = text_->after_arguments(at + 1)) {
    const std::span<const Class* const> bases = program_->classes((*text_)[at].text);
    const auto base = std::ranges::find_if(bases, [](const Class* each) { return !each->entity->body.empty(); });
    if (base != bases.end() && ((*base)->member_index.contains(name) || inherits(**base, name, depth - 1))) return true;
  }
  return false;
}

Translator::Meaning Translator::look_up(std::size_t begin) const {
  constexpr std::size_t deepest_base = 6;
  const TokenReader& text = *text_;
  const bool is_rooted = text.is(begin, "::");
  Meaning meaning{.at = is_rooted ? begin + 1 : begin, .place = place_};
  Scope qualifier;
  for (; text.is(meaning.at + 1, "::") && program_->is_namespace(text[meaning.at].text); meaning.at += 2) {
    qualifier.emplace_back(text[meaning.at].text);
  }
  const std::string_view name = text[meaning.at].text;
  if (meaning.at == begin) {
    if (place_.function != nullptr) meaning.symbol = program_->locals(*place_.function).find(begin);
    for (const Class* owner = place_.owner; owner != nullptr && meaning.symbol == nullptr; owner = owner->outer) {
      meaning.place = {nullptr, owner, &owner->scope};
      for (const Symbol& parameter : owner->template_parameters) {
        if (text.is(parameter.name, name)) meaning.symbol = &parameter;
      }
      if (const auto found = owner->member_index.find(name); found != owner->member_index.end()) {
        meaning.symbol = &owner->members[found->second];
      }
    }
    if (meaning.symbol != nullptr) return meaning;
    meaning.is_inherited = place_.owner != nullptr && inherits(*place_.owner, name, deepest_base);
  }
  meaning.global = program_->global(name, qualifier, is_rooted ? Scope{} : *place_.scope);
  if (meaning.global != nullptr) {
    meaning.place = {nullptr, nullptr, &meaning.global->entity->scope};
    if (meaning.global->symbol) meaning.symbol = &*meaning.global->symbol;
  }
  return meaning;
}

Translator::Piece Translator::head(std::size_t begin, Need need) {
  spend(1);
  const MacroToken& token = (*text_)[begin];
  if (among(token, type_keywords) || among(token, qualifiers)) return {std::string(token.text), begin + 1, Piece::Kind::type};
  if (token.is("this")) {
    const bool is_const = place_.function != nullptr && place_.function->is_const;
    return {std::string("__cukload_rvalue<") + (is_const ? "const " : " ") + self() + "*>()", begin + 1};
  }
  const Meaning meaning = look_up(begin);
  if (meaning.is_inherited) {
    const std::string access = need == Need::type ? "__cukload_lvalue< " + self() + " >()." : self() + "::";
    return {access + std::string(token.text), begin + 1};
  }
  if (meaning.global != nullptr) return global_head(meaning, need);
  return meaning.symbol != nullptr ? symbol_head(meaning, need) : library_head(begin);
}

Translator::Piece Translator::library_head(std::size_t begin) {
  const TokenReader& text = *text_;
  const std::size_t first = text.is(begin, "::") ? begin + 1 : begin;
  const bool is_qualified = text.is(first + 1, "::");
  const std::size_t name = is_qualified ? first + 2 : first;
  const std::string_view space = is_qualified ? text[first].text : "";
  if (const std::string_view substitute = substitute_for(space, text[name].text); !substitute.empty()) {
    return {std::string(substitute), name + 1, substitute == "__cukload_raw" || substitute == "__cukload_make" ? Piece::Kind::unknown : Piece::Kind::type};
  }
  if (is_host_only(space, text[name].text)) throw Untranslatable();
  if (!is_qualified && place_.owner != nullptr && place_.owner->methods.contains(text[name].text)) {
    return {original(*place_.owner, text[name].text), name + 1, Piece::Kind::unknown};
  }
  return {(first == begin ? "" : "::") + std::string(text[first].text), first + 1, Piece::Kind::unknown};
}

Translator::Piece Translator::global_head(const Meaning& meaning, Need need) {
  const Entity& entity = *meaning.global->entity;
  const Symbol* symbol = meaning.symbol;
  std::string name((*text_)[meaning.at].text);
  const std::size_t end = meaning.at + 1;
  if (place_.owner != nullptr && place_.owner->name == name && !text_->is(end, "<")) return {self(), end, Piece::Kind::type};
  if (const std::span<const Class* const> classes = program_->classes(name); !classes.empty()) {
    if (program_->is_imitated(name)) name = own_name(Group::imitation, classes.front()->name);
    return {"::" + qualified_name(entity.scope, name), end, Piece::Kind::type};
  }
  const bool is_kept = entity.on_device || entity.is_constant;
  if (symbol != nullptr) {
    const bool is_replaced = symbol->kind == Kind::variable ? !is_kept || (need == Need::type && !symbol->is_auto)
                                                            : program_->is_imitated(name) || symbol->kind == Kind::synonym;
    if (is_replaced) return symbol_head(meaning, need);
  } else if (entity.kind == Entity::Kind::type ? program_->is_imitated(name) : !is_kept) {
    throw Untranslatable();
  }
  const bool is_enumerator = !entity.body.empty() && name != entity.names.front() && name != entity.names.back();
  const bool is_type = entity.kind == Entity::Kind::type && !is_enumerator;
  const bool is_plain_variable = entity.kind == Entity::Kind::variable && !entity.is_template;
  const Piece::Kind other = is_plain_variable ? Piece::Kind::value : Piece::Kind::unknown;
  return {"::" + qualified_name(entity.scope, name), end, is_type ? Piece::Kind::type : other};
}

Translator::Piece Translator::symbol_head(const Meaning& meaning, Need need) {
  const Symbol& symbol = *meaning.symbol;
  const std::size_t end = meaning.at + 1;
  const std::string name((*text_)[meaning.at].text);
  const Piece::Kind kind = symbol.is_type ? Piece::Kind::type : Piece::Kind::value;
  if (symbol.kind == Kind::variable || symbol.kind == Kind::parameter) return variable_head(meaning, need);
  if (symbol.kind == Kind::template_parameter) {
    // The parameters of a class that the function is specialised for have no names here.
    const bool is_lost = meaning.place.function == nullptr && place_.function != nullptr && !place_.function->specialised_owner.empty();
    if (symbol.lambda != nowhere || is_lost) throw Untranslatable();
    has_pack_ = has_pack_ || symbol.is_pack;
    return {name, end, kind};
  }
  const Visit visit(*this, meaning.place);
  if (symbol.kind == Kind::enumerator) return {constant(symbol), end};
  if (symbol.kind == Kind::synonym) return {exact(symbol.specifiers), end, Piece::Kind::unknown};
  if (symbol.kind == Kind::alias) {
    const bool is_whole = symbol.declarator.empty();
    return {"__cukload_id< " + (is_whole ? exact(symbol.specifiers) : declaration(symbol)) + " >", end, Piece::Kind::type};
  }
  if (meaning.place.function != nullptr) {
    if (symbol.is_type) throw Untranslatable();
    Symbol enumerator = symbol;
    enumerator.kind = Kind::enumerator;
    return {constant(enumerator), end};
  }
  const bool needs_typename = symbol.is_type && place_.owner->is_dependent && !text_->is(end, "::");
  return {(needs_typename ? "typename " : "") + original(*place_.owner, name), end, kind};
}

Translator::Piece Translator::variable_head(const Meaning& meaning, Need need) {
  const Symbol& symbol = *meaning.symbol;
  const std::size_t end = meaning.at + 1;
  const bool is_const = meaning.place.function == nullptr && meaning.place.owner != nullptr && !symbol.is_static &&
                        place_.function != nullptr && place_.function->is_const;
  const Visit visit(*this, meaning.place);
  if (symbol.kind == Kind::parameter) {
    const bool is_lambdas = symbol.lambda != nowhere;
    if (is_lambdas ? symbol.is_auto : program_->is_deduced(*place_.function, symbol)) {
      if (is_lambdas && std::ranges::find(lambdas_, symbol.lambda) == lambdas_.end()) throw Untranslatable();
      // The skeleton has the parameter only if its type can be written.
      std::ignore = declaration(symbol);
      has_pack_ = has_pack_ || symbol.is_pack;
      return {parameter_name(symbol), end};
    }
  }
  if (need == Need::type) return {variable(symbol, is_const), end};
  if (symbol.kind == Kind::variable && symbol.is_constant) return {constant(symbol), end};
  // Only a static member, such as a tag's `value`, is constant in an object that isn't.
  if (!text_->is(end, ".")) throw Untranslatable();
  return {"decltype(__cukload_decay(" + variable(symbol, false) + "))::", end + 1};
}

}  // namespace cukload::detail::launches
