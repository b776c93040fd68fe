// The part of Translator that writes expressions of which only the type matters.

#include "source/keywords.hpp"
#include "source/launches/translator.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::detail::launches {
namespace {

constexpr std::string_view prefixes = "* & - + ! ~ ++ --";

std::string rvalue(const std::string& type) { return "__cukload_rvalue< " + type + " >()"; }

}  // namespace

std::string Translator::typed(TokenRange range) {
  const Visit visit(*this, place_);
  const TokenReader& text = *text_;
  if (range.begin >= range.end) throw Untranslatable();
  spend(1);
  if (const std::size_t question = text.find(range, "?"); question < range.end) {
    const std::size_t colon = text.find({question, range.end}, ":");
    if (text.find({question + 1, colon}, "?") < colon) return typed({text.find({question + 1, colon}, "?") + 1, colon});
    return "true ? " + typed({question + 1, colon}) + " : " + typed({colon + 1, range.end});
  }
  const Piece first = operand(range);
  const auto whole = [&] {
    std::string out = first.text;
    for (std::size_t at = first.end; at < range.end;) {
      if (text[at].kind == TokenKind::punctuation && !opens(text[at]) && !text.is(at, "::")) {
        append(out, at++);
      } else {
        const Piece next = operand({at, range.end});
        out += " " + next.text;
        at = next.end;
      }
    }
    return out;
  };
  if (first.end >= range.end || !text.is(first.end, "+")) return whole();
  // An offset doesn't change a pointer's type, and may be made of anything.
  const bool is_pointer = (first.text.starts_with("__cukload_lvalue") && first.text.ends_with("*  > >()")) ||
                          (first.text.starts_with("__cukload_rvalue") && first.text.ends_with("* >()"));
  const std::string pointer = "__cukload_pointer(" + first.text + ")";
  return is_pointer ? pointer : attempt(whole).value_or(pointer);
}

std::string Translator::typed_list(TokenRange range) {
  std::vector<std::string> parts;
  for (const TokenRange part : text_->split(range, TokenReader::List::expressions)) parts.push_back(typed(part));
  return join(parts, ", ");
}

bool Translator::is_type(TokenRange range) {
  const TokenReader& text = *text_;
  if (range.empty()) return false;
  if (text.is_any(range.end - 1, "* &") || among(text[range.begin], qualifiers)) return true;
  if (among(text[range.begin], type_keywords))
    return !text.is_any(range.begin + 1, "( {") || text.is(range.begin + 2, "*");
  if (text.is(range.begin, "decltype")) return text.after(range.begin + 1) == range.end;
  if (text.after_name(range.begin) != range.end || text.is_any(range.begin, "this true false nullptr NULL"))
    return false;
  const Meaning meaning = look_up(range.begin);
  if (meaning.symbol != nullptr) {
    return meaning.symbol->is_type || meaning.symbol->kind == Symbol::Kind::alias ||
           meaning.symbol->kind == Symbol::Kind::synonym;
  }
  return !meaning.is_inherited && (meaning.global == nullptr || meaning.global->entity->kind == Entity::Kind::type);
}

bool Translator::is_cast(std::size_t open, std::size_t end) {
  const std::size_t next = text_->after(open);
  if (!text_->is(open, "(") || next >= end) return false;
  const bool operand_follows =
      (*text_)[next].kind != TokenKind::punctuation || text_->is_any(next, "( ::") || text_->is_any(next, prefixes);
  return operand_follows && is_type(text_->inside(open));
}

std::size_t Translator::after_operand(std::size_t at, std::size_t end) {
  const TokenReader& text = *text_;
  while (at < end && (text.is_any(at, prefixes) || is_cast(at, end))) at = text.after(at);
  at = text[at].is_word() || text.is(at, "::") ? text.after_name(at) : text.after(at);
  while (at < end && (opens(text[at]) || text.is_any(at, ". -> ++ --"))) {
    at = text.is_any(at, ". ->") ? text.after_name(text.is(at + 1, "template") ? at + 2 : at + 1) : text.after(at);
  }
  return std::min(at, end);
}

Translator::Piece Translator::operand(TokenRange range) {
  const Visit visit(*this, place_);
  const TokenReader& text = *text_;
  if (range.begin >= range.end) throw Untranslatable();
  if (text.is_any(range.begin, prefixes)) {
    Piece piece = operand({range.begin + 1, range.end});
    piece.text = std::string(text[range.begin].text) + " " + piece.text;
    return piece;
  }
  if (is_cast(range.begin, range.end)) {
    return {rvalue(exact(text.inside(range.begin))), after_operand(text.after(range.begin), range.end)};
  }
  Piece piece = primary(range);
  while (piece.end < range.end) {
    spend(1 + piece.text.size() / 64);
    if (text.is(piece.end, "[")) {
      piece = {piece.text + "[0]", text.after(piece.end)};
    } else if (text.is(piece.end, "(")) {
      piece = {piece.text + "(" + typed_list(text.inside(piece.end)) + ")", text.after(piece.end)};
    } else if (text.is_any(piece.end, ". ->")) {
      piece = member(piece.text, piece.end);
    } else {
      break;
    }
  }
  return piece;
}

Translator::Piece Translator::primary(TokenRange range) {
  const TokenReader& text = *text_;
  const std::size_t at = range.begin;
  if (text.is(at, "(")) return {"(" + typed(text.inside(at)) + ")", text.after(at)};
  if (text.is(at, "{")) return {"{}", text.after(at)};
  if (text.is(at, "[")) return lambda(range);
  if (text.is_any(at, "sizeof alignof"))
    return {"sizeof(0)", after_operand(text.is(at + 1, "...") ? at + 2 : at + 1, range.end)};
  if (text.is_any(at, "static_cast reinterpret_cast const_cast dynamic_cast")) {
    const std::size_t open = text.after_arguments(at + 1);
    return {rvalue(exact({at + 2, open - 1})), text.after(open)};
  }
  if (text.is(at, "new")) {
    std::size_t end = at + 1;
    while (end < range.end && !opens(text[end])) end = text[end].is_word() ? text.after_name(end) : end + 1;
    return {rvalue(exact({at + 1, end}) + "*"), range.end};
  }
  if (text[at].is_word() || text.is(at, "::")) return named(range);
  Piece piece{.end = at + 1};
  if (text[at].kind == TokenKind::punctuation) throw Untranslatable();
  append(piece.text, at);
  return piece;
}

bool Translator::is_host_method(const Meaning& meaning, std::size_t begin, std::size_t last) const {
  const std::string_view name = (*text_)[last].text;
  const HostProgram::Functions methods = program_->methods(name);
  if (methods.empty() || methods.front()->entity->is_constant || !program_->classes(name).empty()) return false;
  if (last != meaning.at) return meaning.symbol != nullptr || meaning.global != nullptr;
  return last == begin && meaning.symbol == nullptr && place_.owner != nullptr &&
         (place_.owner->methods.contains(name) || meaning.global == nullptr);
}

Translator::Piece Translator::named(TokenRange range) {
  const TokenReader& text = *text_;
  const std::size_t begin = text.is(range.begin, "typename") ? range.begin + 1 : range.begin;
  const std::size_t end = std::min(text.after_name(begin), range.end);
  const std::size_t last = text.before_arguments(end - 1);
  const bool is_called = end < range.end && text.is(end, "(");
  if (text.is(begin, "std") && text.is_any(last, "forward move") && is_called) {
    return {"(" + typed(text.inside(end)) + ")", text.after(end)};
  }
  const Meaning meaning = look_up(begin);
  if (is_called && is_host_method(meaning, begin, last)) return method_result(receiver(last), last);
  if (const Entity* entity = meaning.global != nullptr ? meaning.global->entity : nullptr;
      entity != nullptr && entity->kind == Entity::Kind::function && !entity->on_device && !entity->is_constant) {
    return is_called ? function_result(meaning.at, entity->scope) : Piece{"__cukload_callable()", end};
  }

  Piece piece = head(begin, Need::type);
  if (piece.kind == Piece::Kind::value) return piece;
  const bool is_temporary =
      end < range.end && text.is_any(end, "( {") && (end == piece.end || last + 1 == piece.end || begin != range.begin);
  const bool deduces_class = end == piece.end && meaning.global != nullptr && meaning.global->entity->is_template;
  piece.text = end == piece.end && begin == range.begin ? piece.text : exact({range.begin, end});
  piece.end = std::max(piece.end, end);
  if (piece.kind == Piece::Kind::type && is_temporary && !deduces_class) return {rvalue(piece.text), text.after(end)};
  if (piece.text.starts_with("__cukload_make")) return {piece.text + "()", text.after(end)};
  if (end < range.end && text.is(end, "{")) {
    return {deduces_class ? piece.text + "{" + typed_list(text.inside(end)) + "}" : rvalue(piece.text),
            text.after(end)};
  }
  return piece;
}

Translator::Piece Translator::function_result(std::size_t name, const Scope& scope) {
  const std::size_t open = text_->after_arguments(name + 1);
  const std::vector<const ParsedFunction*> candidates = overloads(program_->free_functions((*text_)[name].text, scope));
  if (candidates.empty()) throw Untranslatable();
  if (candidates.size() == 1 && !candidates.front()->is_template) {
    const Visit visit(*this, {candidates.front(), nullptr, &scope});
    return {rvalue(result()), text_->after(open)};
  }
  if (text_->has(candidates.front()->result, "auto")) throw Untranslatable();
  const std::string function = "::" + qualified_name(scope, own_name(Group::function_result, (*text_)[name].text));
  return {callee(function, name) + "(" + arguments(candidates, name, open) + ")", text_->after(open)};
}

Translator::Piece Translator::member(const std::string& object, std::size_t access) {
  const TokenReader& text = *text_;
  const std::size_t name = text.is(access + 1, "template") ? access + 2 : access + 1;
  const std::size_t end = text.after_arguments(name + 1);
  const bool is_called = text.is(end, "(");
  if (is_called && !program_->methods(text[name].text).empty()) {
    return method_result(fmt::format("__cukload_address({}{})", text.is(access, "->") ? "*" : "", object), name);
  }
  std::string out = object;
  for (std::size_t at = access; at <= name; ++at) append(out, at);
  return is_called ? Piece{callee(out, name), end} : Piece{out, name + 1};
}

Translator::Piece Translator::method_result(const std::string& object, std::size_t name) {
  const std::string_view word = (*text_)[name].text;
  const std::size_t open = text_->after_arguments(name + 1);
  const std::vector<const ParsedFunction*> candidates = overloads(program_->methods(word));
  const std::string rest = arguments(candidates, name, open);
  return {callee(own_name(Group::method_result, word), name) + "(" + object + (rest.empty() ? "" : ", ") + rest + ")",
          text_->after(open)};
}

Translator::Piece Translator::lambda(TokenRange range) {
  const TokenReader& text = *text_;
  const std::size_t brace = text.find(range, "{");
  // A device lambda's type is part of the kernel's name, and only nvcc can make it.
  if (brace == range.end || text.has({range.begin, brace}, "__device__")) throw Untranslatable();
  const std::size_t end = text.after(brace);
  if (text.is(end, "(") && end < range.end) throw Untranslatable();
  const Region* region =
      place_.function != nullptr ? program_->locals(*place_.function).lambda_at(range.begin) : nullptr;
  if (region == nullptr || !lambda_is_called_) return {"__cukload_callable()", end};
  const bool had_pack = has_pack_;
  lambdas_.push_back(range.begin);
  std::vector<std::string> parameters;
  parameters.reserve(region->parameters.size());
  for (const Symbol& parameter : region->parameters) {
    parameters.push_back(parameter.is_generic ? declaration(parameter, parameter_name(parameter)) : "__cukload_any");
  }
  const std::string header = template_parameters(region->template_parameters, true);
  std::string body;
  for (auto site = std::ranges::lower_bound(sites_, brace, {}, &LaunchSite::at); site != sites_.end() && site->at < end;
       ++site) {
    spend(1);
    body += attempt([&] { return statement(*site, region); }).value_or("");
  }
  lambdas_.pop_back();
  has_pack_ = had_pack;
  lambda_is_called_ = true;
  return {"__cukload_wrap([&]" + (header.empty() ? "" : "< " + header + " >") + "(" + join(parameters, ", ") + ") { " +
              body + " })",
          end};
}

}  // namespace cukload::detail::launches
