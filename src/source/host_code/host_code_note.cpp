#include "source/host_code/host_code_note.hpp"

#include "source/keywords.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <set>

namespace cukload::detail {
namespace {

/// Host code can touch a managed variable directly, and any other only through one of these calls.
bool reaches_symbols(std::string_view word) { return contains(word, "ToSymbol") || contains(word, "SymbolAddress"); }

void add_filled_globals(TokenSpan body, TokenSpan tokens, const Selection& selection, std::set<std::string>& names) {
  bool is_in_call = false;
  for (const MacroToken& token : body) {
    if (token.is(";")) is_in_call = false;
    if (!token.is_word()) continue;
    is_in_call = is_in_call || reaches_symbols(token.text);
    const std::span declarations = selection.named(token.text);
    if (declarations.empty()) continue;
    const Entity& entity = *declarations.front()->entity;
    if (entity.kind != Entity::Kind::variable || !entity.on_device) continue;
    const std::span start =
        entity.tokens.of(tokens).first(std::min<std::size_t>(4, entity.tokens.end - entity.tokens.begin));
    if (is_in_call || has(start, "__managed__")) names.emplace(token.text);
  }
}

}  // namespace

std::string host_code_note(const Preprocessed& text, const Selection& selection) {
  bool has_main = false;
  std::set<std::string> filled;
  for (const SelectionItem& item : selection.items()) {
    const Entity& entity = *item.entity;
    if (entity.kind != Entity::Kind::function || entity.on_device || entity.body.empty()) continue;
    has_main = has_main || (item.parent == nullptr && entity.names.front() == "main");
    add_filled_globals(entity.body.of(text.tokens), text.tokens, selection, filled);
  }
  if (!has_main && filled.empty()) return {};
  std::string note =
      has_main ? "host code is set aside, so main() doesn't run" : "host code is set aside, and doesn't run";
  if (!filled.empty())
    note += fmt::format("; it would have filled {}, which you can set",
                        join(std::vector(filled.begin(), filled.end()), ", "));
  return note;
}

}  // namespace cukload::detail
