#include "source/host_headers/respelling.hpp"
#include "source/parity/reviews.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace cukload::detail {
namespace {

/// What the user's code declares with the name of a respelled maths function.
struct UserDeclarations {
  bool as_function = false;
  bool in_symbols = false;  ///< The name is a type, a kernel or a namespace, so it may appear in a symbol.
  std::vector<std::size_t> places{};
};

void find_declared(std::span<const Entity> entities, std::string_view name, const KeptCode& code,
                   UserDeclarations& declared) {
  for (const Entity& entity : entities) {
    if (!code.kept[entity.tokens.end - 1]) continue;
    declared.in_symbols = declared.in_symbols || std::ranges::count(entity.scope, name) > 0;
    find_declared(entity.members, name, code, declared);
    if (std::ranges::count(entity.names, name) == 0) continue;
    const bool is_function = entity.kind == Entity::Kind::function;
    const bool is_using = code.is(entity.tokens.begin, "using") && !code.is(entity.tokens.begin + 2, "=");
    const bool is_enumerator = code.is(entity.tokens.begin, "enum") && entity.names.front() != name;
    if (is_function) declared.places.push_back(entity.name_at);
    declared.as_function = declared.as_function || (is_function && !entity.is_kernel);
    declared.in_symbols =
        declared.in_symbols || entity.is_kernel || (entity.kind == Entity::Kind::type && !is_using && !is_enumerator);
  }
}

void review_name(std::span<const std::size_t> places, const UserDeclarations& declared, std::string_view respelled,
                 KeptCode& code) {
  for (const std::size_t at : places) {
    const bool is_qualified = code.is(at - 1, "::");
    const bool has_scope = is_qualified && at > 1 && (code.tokens[at - 2].is_word() || code.is(at - 2, ">")) &&
                           !code.is(at - 2, "return") && !code.is(at - 2, "using");
    const bool is_member = code.is(at - 1, ".") || code.is(at - 1, "->");
    const bool is_standard = has_scope && code.is(at - 2, "std") && !code.is(at - 4, "cuda");
    const bool is_call = code.is(at + 1, "(");
    bool respells = is_standard || (is_qualified && !has_scope) || (is_call && !has_scope && !is_member);
    if (declared.in_symbols && !is_standard) {
      // The user's declaration must keep its name. For a call, only name lookup could tell which of the two is meant.
      if (is_call && respells && std::ranges::count(declared.places, at) == 0 && !code.is(at + 2, ")"))
        code.add_difference(
            at, fmt::format("{} may be the file's own here, or the function whose overloads differ under NVRTC",
                            code.tokens[at].text));
      respells = false;
    } else if (declared.as_function) {
      // The user's overloads are respelled with the standard ones, and so is every use that may refer to them.
      const bool is_toolkits = has_scope && (code.is(at - 2, "thrust") || code.is(at - 4, "cuda"));
      respells = !is_toolkits;
    }
    if (respells) code.replace({at, at + 1}, respelled);
  }
}

}  // namespace

std::string with_maths_names(std::string code) {
  const std::vector<Token> tokens = lex(code);
  for (std::size_t i = 2; i + 1 < tokens.size(); ++i) {
    const Token& before = tokens[i - 1];
    const bool is_member =
        before.is(".") || before.is("->") || (before.is("::") && tokens[i - 2].is_word() && !tokens[i - 2].is("std"));
    const std::optional<std::string_view> name =
        tokens[i + 1].is("(") && !is_member ? respelled_name(tokens[i].text) : std::nullopt;
    // A new spelling has the old one's length.
    if (name) std::ranges::copy(*name, code.begin() + (tokens[i].text.data() - code.data()));
  }
  return code;
}

void review_maths_names(KeptCode& code, std::span<const Entity> entities) {
  std::map<std::string_view, std::vector<std::size_t>> places;
  for (std::size_t at = 0; at < code.tokens.size(); ++at) {
    const MacroToken& token = code.tokens[at];
    if (code.kept[at] && token.is_word() && !token.text.starts_with("__") && respelled_name(token.text))
      places[token.text].push_back(at);
  }
  for (const auto& [name, uses] : places) {
    UserDeclarations declared;
    find_declared(entities, name, code, declared);
    review_name(uses, declared, respelled_name(name).value_or(name), code);
  }
}

}  // namespace cukload::detail
