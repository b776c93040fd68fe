// The part of Translator that looks a name up, and writes what it stands for.

#include "source/keywords.hpp"
#include "source/launches/library_names.hpp"
#include "source/launches/translator.hpp"

#include <algorithm>
#include <tuple>

namespace cukload::detail::launches {

bool Translator::inherits(const Class& owner, std::string_view name, std::size_t depth) const {
  for (std::size_t at = owner.bases.begin; at < owner.bases.end && depth > 0; at = text_->after_arguments(at + 1)) {
    const std::span<const Class* const> bases = program_->classes((*text_)[at].text);
    const auto base = std::ranges::find_if(bases, [](const Class* each) { return !each->entity->body.empty(); });
    if (base != bases.end() && ((*base)->member_index.contains(name) || inherits(**base, name, depth - 1))) return true;
  }
  return false;
}

bool Translator::is_in_reach(const Symbol& parameter) const {
  return parameter.lambda == nowhere || std::ranges::find(lambdas_, parameter.lambda) != lambdas_.end();
}

Translator::Meaning Translator::look_up(std::size_t begin) const {
  constexpr std::size_t deepest_base = 6;
  const TokenReader& text = *text_;
  const bool is_rooted = text.is(begin, "::");
  Meaning meaning{.at = is_rooted ? begin + 1 : begin, .place = place_};
  const Scope qualifier = program_->read_namespaces(meaning.at);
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
  meaning.global = program_->global(meaning.at, qualifier, is_rooted ? Scope{} : *place_.scope);
  if (meaning.global != nullptr) {
    meaning.place = {nullptr, nullptr, &meaning.global->entity->scope};
    if (meaning.global->symbol) meaning.symbol = &*meaning.global->symbol;
  }
  return meaning;
}

Translator::Piece Translator::head(std::size_t begin, Need need) {
  spend(1);
  const MacroToken& token = (*text_)[begin];
  if (among(token, type_keywords) || among(token, qualifiers))
    return {std::string(token.text), begin + 1, Piece::Kind::type};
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
    return {std::string(substitute), name + 1,
            substitute == "__cukload_raw" || substitute == "__cukload_make" ? Piece::Kind::unknown : Piece::Kind::type};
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
  if (place_.owner != nullptr && place_.owner->name == name && !text_->is(end, "<"))
    return {self(), end, Piece::Kind::type};
  if (const std::span<const Class* const> classes = program_->classes(name); !classes.empty()) {
    if (program_->is_imitated(name)) name = own_name(Group::imitation, classes.front()->name);
    return {"::" + qualified_name(entity.scope, name), end, Piece::Kind::type};
  }
  const bool is_kept = entity.on_device || entity.is_constant;
  if (symbol != nullptr) {
    const bool is_replaced = symbol->kind == Symbol::Kind::variable
                                 ? !is_kept || (need == Need::type && !symbol->is_auto)
                                 : program_->is_imitated(name) || symbol->kind == Symbol::Kind::synonym;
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
  if (symbol.kind == Symbol::Kind::variable || symbol.kind == Symbol::Kind::parameter)
    return variable_head(meaning, need);
  if (symbol.kind == Symbol::Kind::template_parameter) {
    // The parameters of a class that the function is specialised for have no names here.
    const bool is_lost =
        meaning.place.function == nullptr && place_.function != nullptr && !place_.function->specialised_owner.empty();
    if (!is_in_reach(symbol) || is_lost) throw Untranslatable();
    has_pack_ = has_pack_ || symbol.is_pack;
    return {name, end, kind};
  }
  const Visit visit(*this, meaning.place);
  if (symbol.kind == Symbol::Kind::enumerator) return {constant(symbol), end};
  if (symbol.kind == Symbol::Kind::synonym) return {exact(symbol.specifiers), end, Piece::Kind::unknown};
  if (symbol.kind == Symbol::Kind::alias) {
    const bool is_whole = symbol.declarator.empty();
    return {"__cukload_id< " + (is_whole ? exact(symbol.specifiers) : declaration(symbol)) + " >", end,
            Piece::Kind::type};
  }
  if (meaning.place.function != nullptr) {
    if (symbol.is_type) throw Untranslatable();
    Symbol enumerator = symbol;
    enumerator.kind = Symbol::Kind::enumerator;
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
  has_pack_ = has_pack_ || symbol.is_pack;
  if (symbol.kind == Symbol::Kind::parameter) {
    const bool is_lambdas = symbol.lambda != nowhere;
    if (is_lambdas ? symbol.is_generic : program_->is_deduced(*place_.function, symbol)) {
      if (!is_in_reach(symbol)) throw Untranslatable();
      // The skeleton has the parameter only if its type can be written.
      std::ignore = declaration(symbol);
      return {parameter_name(symbol), end};
    }
  }
  if (need == Need::type) return {variable(symbol, is_const), end};
  if (symbol.kind == Symbol::Kind::variable && symbol.is_constant) return {constant(symbol), end};
  // Only a static member, such as a tag's `value`, is constant in an object that isn't.
  if (!text_->is(end, ".")) throw Untranslatable();
  return {"decltype(__cukload_decay(" + variable(symbol, false) + "))::", end + 1};
}

}  // namespace cukload::detail::launches
