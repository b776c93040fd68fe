#include "source/host_code/findings.hpp"

#include "source/keywords.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <set>

namespace cukload::detail {
namespace {

using Kind = Entity::Kind;

/// Host code can touch a managed variable directly, and any other only through one of these calls.
bool reaches_symbols(std::string_view word) { return contains(word, "ToSymbol") || contains(word, "SymbolAddress"); }

void add_filled_globals(std::span<const MacroToken> body, std::span<const MacroToken> tokens,
                        const Selection& selection, std::set<std::string>& names) {
  bool is_in_call = false;
  for (const MacroToken& token : body) {
    if (token.is(";")) is_in_call = false;
    if (!token.is_word()) continue;
    is_in_call = is_in_call || reaches_symbols(token.text);
    const std::span declarations = selection.named(token.text);
    if (declarations.empty()) continue;
    const Entity& entity = *declarations.front()->entity;
    if (entity.kind != Kind::variable || !entity.on_device) continue;
    const std::span start =
        entity.tokens.of(tokens).first(std::min<std::size_t>(4, entity.tokens.end - entity.tokens.begin));
    if (is_in_call || has(start, "__managed__")) names.emplace(token.text);
  }
}

bool directive_bears(std::span<const Token> words, const Doubt& doubt, const Rewrite& rewritten) {
  if (words.size() < 2) return false;
  const std::string_view name = words[1].text;
  if (words[0].is("define") || words[0].is("undef")) {
    return rewritten.words.contains(name) || (name != doubt.macro && rewritten.tested.contains(name));
  }
  return (words[0].is("include") && words[1].kind == TokenKind::literal) || (words[0].is("pragma") && name == "pack");
}

bool bears_on_device_code(const Doubt& doubt, const Rewrite& rewritten) {
  const std::vector<bool>& kept = rewritten.kept_sites;
  for (std::size_t site = doubt.first_site; site < doubt.end_site; ++site) {
    if (kept[site]) return true;
  }
  const bool follows_kept = doubt.first_site > 0 && kept[doubt.first_site - 1];
  const bool precedes_kept = doubt.end_site < kept.size() && kept[doubt.end_site];
  // The branch that wasn't taken is only text.
  return std::ranges::any_of(lex(doubt.conditional.text), [&](const Token& token) {
    if (token.kind == TokenKind::directive) return directive_bears(lex_directive(token), doubt, rewritten);
    return (follows_kept && precedes_kept) || token.is("__global__") || token.is("__device__") ||
           token.is("__constant__");
  });
}

/// Compilers and systems that nvcc on Linux is not. No header defines these.
bool names_another_platform(std::string_view macro) {
  constexpr auto starts =
      std::to_array<std::string_view>({"_WIN", "WIN32", "WIN64", "_MSC_", "__APPLE__", "__HIP", "__clang", "__CUDACC_",
                                       "__CUDA_ARCH", "__MINGW", "__CYGWIN", "NDEBUG"});
  return std::ranges::any_of(starts, [&](std::string_view start) { return macro.starts_with(start); });
}

}  // namespace

std::string place_of(const SourceTree& tree, const Site& site) {
  return fmt::format("{}:{}", tree.files[site.file].label, site.line);
}

std::string host_code_note(const Preprocessed& text, const Selection& selection) {
  bool has_main = false;
  std::set<std::string> filled;
  for (const Item& item : selection.items()) {
    const Entity& entity = *item.entity;
    if (entity.kind != Kind::function || entity.on_device || entity.body.empty()) continue;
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

std::vector<std::string> conditional_risks(const SourceTree& tree, const Preprocessed& text, const Rewrite& rewritten,
                                           const HostEnvironment& host) {
  std::vector<std::string> names;
  names.reserve(text.includes.size());
  for (const OutsideInclude& include : text.includes) names.push_back(include.name);
  const auto missing = std::ranges::find(text.includes, HeaderRole::missing, &OutsideInclude::role);

  std::vector<std::string> risks;
  if (rewritten.written_out && rewritten.words.contains(text.undecided_macro)) {
    risks.push_back(
        fmt::format("{}: warning: this macro had to be expanded, and which definition of {} holds isn't known",
                    place_of(tree, *rewritten.written_out), text.undecided_macro));
  }
  std::unordered_map<const char*, bool> bears;
  std::set<std::pair<std::string_view, std::size_t>> settled;
  for (const Doubt& doubt : text.doubts) {
    if (names_another_platform(doubt.macro) || settled.contains({doubt.macro, doubt.includes})) continue;
    const auto [known, is_new] = bears.try_emplace(doubt.conditional.text.data());
    if (is_new) known->second = bears_on_device_code(doubt, rewritten);
    if (!known->second) continue;
    settled.emplace(doubt.macro, doubt.includes);
    if (doubt.macro.starts_with("__has_") || doubt.macro.starts_with("__cpp_")) {
      risks.push_back(fmt::format("{}: warning: nvcc may answer {} otherwise than NVRTC",
                                  place_of(tree, doubt.conditional), doubt.macro));
      continue;
    }
    std::optional<std::string> header = host.may_define(doubt.macro, std::span(names).first(doubt.includes));
    if (!header && missing - text.includes.begin() < static_cast<std::ptrdiff_t>(doubt.includes))
      header = "the missing " + missing->name;
    if (!header) continue;
    risks.push_back(fmt::format("{}: warning: {} is taken to be undefined, but under nvcc {} may define it",
                                place_of(tree, doubt.conditional), doubt.macro, *header));
  }
  return risks;
}

}  // namespace cukload::detail
