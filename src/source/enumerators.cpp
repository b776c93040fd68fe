#include "source/enumerators.hpp"

#include "source/declarations.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>

namespace cukload::detail {
namespace {

using EnumeratorValues = std::map<std::string_view, std::int64_t>;

/// A literal or an earlier enumerator. Literals from 2^31 on may be unsigned, so they are never negated.
std::optional<std::int64_t> operand(const MacroToken& token, const EnumeratorValues& known) {
  if (const auto earlier = known.find(token.text); earlier != known.end()) return earlier->second;
  const auto literal = parse_integer_literal(token.text);
  if (!literal || *literal >= INT64_MAX) return std::nullopt;
  return static_cast<std::int64_t>(*literal);
}

/// Evaluates the usual initialisers: `4`, `-1`, `Other`, `1 << 3` and `A | B`. Returns nothing for any other form.
std::optional<std::int64_t> evaluate(TokenSpan text, const EnumeratorValues& known) {
  if (text.size() > 2 && text.front().is("(") && skip_group(text, 0) == text.size()) {
    text = text.subspan(1, text.size() - 2);
  }
  if (text.empty()) return std::nullopt;
  const auto last = operand(text.back(), known);
  if (!last || text.size() == 1) return last;
  if (text.size() == 2) {
    const bool is_signed = *last <= INT32_MAX && text.back().text.find_first_of("uU") == std::string_view::npos;
    return text.front().is("-") && is_signed ? std::optional(-*last) : std::nullopt;
  }
  const auto first = operand(text.front(), known);
  const std::string operation = spelling(text.subspan(1, text.size() - 2));
  if (!first || *first < 0 || *first > INT32_MAX || *last < 0) return std::nullopt;
  if (operation.ends_with("<<") && operation.size() <= 3 && *last < 31 && (*first << *last) <= INT32_MAX) {
    return *first << *last;
  }
  return text.size() == 3 && text[1].is("|") ? std::optional(*first | *last) : std::nullopt;
}

void read_list(TokenSpan list, const std::string& type, std::vector<Enumerator>& found) {
  EnumeratorValues known;
  std::optional<std::int64_t> value = -1;
  const std::vector<TokenSpan> heads = split_declarators(list);
  for (std::size_t index = 0; index < heads.size(); ++index) {
    const TokenSpan head = heads[index];
    if (head.empty() || !head.front().is_word()) continue;
    const auto start = static_cast<std::size_t>(head.data() - list.data()) + head.size();
    const bool is_followed = index + 1 < heads.size() && !heads[index + 1].empty();
    const auto end = is_followed ? static_cast<std::size_t>(heads[index + 1].data() - list.data()) : list.size();
    TokenSpan rest = list.subspan(start, end - start);
    if (!rest.empty() && rest.back().is(",")) rest = rest.first(rest.size() - 1);
    if (!rest.empty()) {
      value = evaluate(rest.subspan(1), known);
    } else if (value) {
      value = *value < INT64_MAX ? std::optional(*value + 1) : std::nullopt;
    }
    if (value) known[head.front().text] = *value;
    found.push_back(
        {.type = type, .name = std::string(head.front().text), .value = value ? std::to_string(*value) : ""});
  }
}

void read_enum(TokenSpan text, const Scope& scope, std::vector<Enumerator>& found) {
  const auto open = static_cast<std::size_t>(std::ranges::find(text, "{", &MacroToken::text) - text.begin());
  std::size_t at = !text.empty() && text.front().is("typedef") ? 1 : 0;
  if (open == text.size() || !text[at].is("enum")) return;
  const std::size_t close = skip_group(text, open);
  if (close == text.size()) return;
  at += text[at + 1].is("class") || text[at + 1].is("struct") ? 2U : 1U;
  // An enum with no name of its own takes its typedef's.
  const MacroToken& name = text[at].is_word() ? text[at] : text[close];
  if (name.is_word()) read_list(text.subspan(open + 1, close - open - 2), qualified_name(scope, name.text), found);
}

// NOLINTNEXTLINE(misc-no-recursion): an outline's depth is limited.
void read_entity(TokenSpan tokens, const Entity& entity, Scope scope, std::vector<Enumerator>& found) {
  if (entity.kind == Entity::Kind::function || entity.is_template) return;
  read_enum(entity.tokens.of(tokens), scope, found);
  if (entity.names.empty()) return;
  scope.emplace_back(entity.names.back());
  for (const Entity& member : entity.members) read_entity(tokens, member, scope, found);
}

}  // namespace

std::vector<Enumerator> find_enumerators(TokenSpan tokens, std::span<const Entity> entities) {
  std::vector<Enumerator> found;
  for (const Entity& entity : entities) read_entity(tokens, entity, entity.scope, found);
  return found;
}

}  // namespace cukload::detail
