#include "source/launches/symbols.hpp"

#include "source/keywords.hpp"

#include <algorithm>
#include <optional>

namespace cukload::detail::launches {
namespace {

std::size_t after_attributes(const TokenReader& text, std::size_t at) {
  while (true) {
    if (text.is(at, "[") && text.is(at + 1, "[")) {
      at = text.after(at);
    } else if (text.is_any(at, "alignas __align__ __attribute__")) {
      at = text.after(at + 1);
    } else {
      return at;
    }
  }
}

/// Reads what the declarators share. Nothing if there is no type in it.
std::optional<Symbol> read_specifiers(const TokenReader& text, TokenRange range) {
  if (text.is_any(range.begin, "return delete new throw goto sizeof friend template this")) return std::nullopt;
  Symbol symbol;
  bool type_seen = false;
  const std::size_t begin = after_attributes(text, range.begin);
  std::size_t at = begin;
  for (; at < range.end; at = after_attributes(text, at)) {
    const MacroToken& token = text[at];
    if (among(token, qualifiers) || among(token, type_keywords)) {
      type_seen = type_seen || among(token, type_keywords);
      symbol.is_constant = symbol.is_constant || token.is("const") || token.is("constexpr");
      symbol.is_static = symbol.is_static || token.is("static");
      symbol.is_auto = symbol.is_auto || token.is("auto");
      if (token.is("typedef")) symbol.kind = Symbol::Kind::alias;
      ++at;
    } else if (!type_seen && (token.is_word() || token.is("::"))) {
      type_seen = true;
      at = token.is("decltype") ? text.after(at + 1) : text.after_name(at);
      if (text.is(at, "::")) at = text.after_name(at);
    } else {
      break;
    }
  }
  if (!type_seen || at > range.end) return std::nullopt;
  symbol.specifiers = {begin, at};
  return symbol;
}

/// False if the tokens are no declarator.
bool read_declarator(const TokenReader& text, TokenRange range, Symbol& symbol) {
  std::size_t at = range.begin;
  for (; at < range.end && (text.is_any(at, "* & && ...") || among(text[at], qualifiers)); ++at) {
    symbol.is_pack = symbol.is_pack || text.is(at, "...");
  }
  bool takes_parameters = symbol.kind != Symbol::Kind::variable;
  if (at < range.end && text[at].is_word()) {
    symbol.name = at++;
  } else if (at < range.end && text.is(at, "(") && text.is_any(at + 1, "* &") && text.is_any(text.after(at), "( [")) {
    at = text.after(at);
    if (text[at - 2].is_word()) symbol.name = at - 2;
    takes_parameters = true;
  }
  while (at < range.end && (text.is(at, "[") || (takes_parameters && text.is(at, "(")))) at = text.after(at);
  symbol.declarator = {range.begin, std::min(at, range.end)};
  at = after_attributes(text, at);
  if (at >= range.end) return true;
  symbol.is_element = text.is(at, ":");
  symbol.initialiser = {text.is_any(at, "= :") ? at + 1 : at, range.end};
  symbol.is_direct = text.is(at, "(") || text.is(symbol.initialiser.begin, "{");
  return text.is_any(at, "= : ( {");
}

std::vector<Symbol> read_using(const TokenReader& text, TokenRange range) {
  if (text.is(range.begin + 1, "namespace")) return {};
  if (text.is(range.begin + 2, "=")) {
    const Symbol::Kind kind = text.is(range.begin, "using") ? Symbol::Kind::alias : Symbol::Kind::synonym;
    return {Symbol{.kind = kind, .name = range.begin + 1, .specifiers = {range.begin + 3, range.end}}};
  }
  return {Symbol{.kind = Symbol::Kind::synonym, .name = range.end - 1, .specifiers = {range.begin + 1, range.end}}};
}

std::vector<Symbol> read_class_or_enum(const TokenReader& text, TokenRange range, std::size_t key, std::size_t brace) {
  std::vector<Symbol> symbols;
  const bool is_scoped = text.is_any(key + 1, "class struct");
  const std::size_t name = after_attributes(text, is_scoped ? key + 2 : key + 1);
  if (text[name].is_word()) symbols.push_back({.kind = Symbol::Kind::named_type, .name = name, .is_type = true});
  if (key != range.begin && text[text.after(brace)].is_word()) {
    symbols.push_back({.kind = Symbol::Kind::named_type, .name = text.after(brace), .is_type = true});
  }
  if (!text.is(key, "enum") || is_scoped) return symbols;
  Symbol next{.kind = symbols.empty() ? Symbol::Kind::enumerator : Symbol::Kind::named_type, .is_constant = true};
  for (const TokenRange part : text.split(text.inside(brace), TokenReader::List::expressions)) {
    next.name = part.begin;
    if (text.is(part.begin + 1, "=")) {
      next.initialiser = {part.begin + 2, part.end};
      next.index = 0;
    }
    symbols.push_back(next);
    ++next.index;
  }
  return symbols;
}

}  // namespace

std::vector<Symbol> read_declaration(const TokenReader& text, TokenRange range) {
  if (range.begin < range.end && text.is(range.end - 1, ";")) --range.end;
  if (range.begin + 1 >= range.end) return {};
  if (text.is_any(range.begin, "using namespace")) return read_using(text, range);
  if (const std::size_t key = text.is(range.begin, "typedef") ? range.begin + 1 : range.begin;
      among(text[key], class_keys)) {
    const std::size_t brace = text.find(range, "{");
    if (brace < text.find(range, "=")) return read_class_or_enum(text, range, key, brace);
  }
  const std::optional<Symbol> shared = read_specifiers(text, range);
  if (!shared) return {};
  std::vector<Symbol> symbols;
  const std::size_t first = shared->specifiers.end;
  if (const std::size_t open = text.is_any(first, "& &&") ? first + 1 : first; shared->is_auto && text.is(open, "[")) {
    // Structured bindings hide outer names, though their types stay unknown.
    for (const TokenRange part : text.split(text.inside(open), TokenReader::List::expressions)) {
      symbols.push_back({.name = part.begin, .is_auto = true});
    }
    return symbols;
  }
  for (const TokenRange part : text.split({first, range.end}, TokenReader::List::expressions)) {
    Symbol symbol = *shared;
    if (!read_declarator(text, part, symbol) || symbol.name == nowhere) break;
    symbols.push_back(symbol);
  }
  return symbols;
}

std::vector<Symbol> read_parameters(const TokenReader& text, TokenRange range) {
  std::vector<Symbol> symbols;
  if (range.end == range.begin + 1 && text.is(range.begin, "void")) return symbols;
  for (const TokenRange part : text.split(range, TokenReader::List::declarations)) {
    Symbol symbol = read_specifiers(text, part).value_or(Symbol{.specifiers = {part.begin, part.begin}});
    symbol.kind = Symbol::Kind::parameter;
    symbol.index = symbols.size();
    if (!read_declarator(text, {symbol.specifiers.end, part.end}, symbol)) symbol.declarator.end = part.end;
    symbol.is_optional = !symbol.initialiser.empty();
    symbols.push_back(symbol);
  }
  return symbols;
}

std::vector<Symbol> read_template_parameters(const TokenReader& text, TokenRange range) {
  std::vector<Symbol> symbols;
  for (const TokenRange part : text.split(range, TokenReader::List::declarations)) {
    std::size_t end = part.begin;
    while (end < part.end && !text.is(end, "=")) end = text[end].is_word() ? text.after_name(end) : text.after(end);
    end = std::min(end, part.end);
    Symbol symbol{.kind = Symbol::Kind::template_parameter, .specifiers = {part.begin, end}, .index = symbols.size()};
    if (end < part.end) symbol.initialiser = {end + 1, part.end};
    symbol.is_optional = end < part.end;
    const std::size_t open = text.find(symbol.specifiers, "(");
    const std::size_t last = text.is(end - 1, ")") && text.is(open + 1, "*") ? text.after(open) - 2 : end - 1;
    if (last > part.begin && text[last].is_word() && !text.is_member(last) && !among(text[last], type_keywords) &&
        !among(text[last], qualifiers)) {
      symbol.name = last;
    }
    symbol.is_pack = text.is(last, "...") || text.is(last - 1, "...");
    symbol.is_type = text.is_any(symbol.is_pack ? last - 2 : last - 1, "class typename");
    symbols.push_back(symbol);
  }
  return symbols;
}

bool mentions(const TokenReader& text, const Symbol& symbol, std::string_view word) {
  return !word.empty() && (text.has(symbol.specifiers, word) || text.has(symbol.declarator, word));
}

bool mentions_any(const TokenReader& text, const Symbol& symbol, const std::vector<Symbol>& others) {
  return std::ranges::any_of(others,
                             [&](const Symbol& other) { return mentions(text, symbol, text[other.name].text); });
}

}  // namespace cukload::detail::launches
