#include "source/parity/conditionals.hpp"

#include "source/header_name.hpp"
#include "source/host_headers/header_kinds.hpp"
#include "source/parity/reviews.hpp"

#include <algorithm>
#include <map>

namespace cukload::detail {
namespace {

/// A conditional is assumed to affect device code, unless none of its branches can.
class ConditionalReview {
public:
  ConditionalReview(const Preprocessed& text, const Selection& selection, const Rewrite& rewritten,
                    const HostLaunches& launches)
      : text_(text), rewritten_(rewritten), launches_(launches) {
    for (const SelectionItem& item : selection.items()) {
      const Entity& entity = *item.entity;
      const bool is_left_out =
          item.kept != KeptPart::whole || (item.parent != nullptr && item.parent->kept == KeptPart::nothing);
      if (entity.kind != Entity::Kind::function || entity.body.empty() || !is_left_out) continue;
      const std::span body = entity.body.of(text.tokens);
      const bool launches_any =
          std::ranges::any_of(body, [&](const MacroToken& token) { return launches.leads_to_kernel(token.text); });
      if (!launches_any) host_only_bodies_.emplace(body.back().site, body.front().site);
    }
    for (const std::string_view word : text.tested) ++times_tested_[word];
    for (const std::string_view word : rewritten.tested) times_tested_.try_emplace(word, 1);
    if (!launches.has_template_kernels()) return;
    for (const SourceRange& site : text.sites) code_words_.insert(site.text);
    for (const auto& [macro, words] : text.macro_words) code_words_.insert(words.begin(), words.end());
  }

  [[nodiscard]] bool affects_device_code(const UncertainConditional& uncertain) const {
    const auto body = host_only_bodies_.lower_bound(uncertain.end_site);
    const bool is_in_host_only_body = body != host_only_bodies_.end() && body->second < uncertain.first_site;
    // A branch that wasn't taken has no preprocessed tokens, so lex the conditional's whole text.
    const std::vector<Token> tokens = lex(uncertain.conditional.text);
    const std::vector<Token> test = lex_directive(tokens.front());
    const std::string_view own_macro = test.size() == 2 ? test.back().text : "";
    return std::ranges::any_of(tokens, [&](const Token& token) {
      if (token.kind == TokenKind::directive) return directive_affects_device_code(token, own_macro);
      return !is_in_host_only_body || may_launch(token.text);
    });
  }

private:
  [[nodiscard]] bool directive_affects_device_code(const Token& directive, std::string_view own_macro) const {
    const std::vector<Token> words = lex_directive(directive);
    if (words.size() < 2) return false;
    if (words[0].is("define") || words[0].is("undef")) {
      const std::string_view name = words[1].text;
      // The conditional itself may be what tests the name.
      const auto tests = times_tested_.find(name);
      const bool is_tested_again = tests != times_tested_.end() && tests->second > (name == own_macro ? 1 : 0);
      return rewritten_.words.contains(name) || is_tested_again || code_words_.contains(name);
    }
    if (words[0].text.starts_with("include")) {
      const auto header = parse_header_name({words[1].text.begin(), directive.text.end()});
      return !header || !header->is_angled || is_third_party_header(header->name);
    }
    return words[0].is("pragma") && is_persistent_pragma(words[1].text);
  }

  /// Whether the word, or a macro that it leads to, names a template kernel.
  [[nodiscard]] bool may_launch(std::string_view word) const {
    std::vector<std::string_view> unread{word};
    std::unordered_set<std::string_view> seen{word};
    while (launches_.has_template_kernels() && !unread.empty()) {
      const auto macro = text_.macro_words.find(unread.back());
      if (launches_.leads_to_kernel(unread.back())) return true;
      unread.pop_back();
      if (macro == text_.macro_words.end()) continue;
      std::ranges::copy_if(macro->second, std::back_inserter(unread),
                           [&](std::string_view next) { return seen.insert(next).second; });
    }
    return false;
  }

  const Preprocessed& text_;
  const Rewrite& rewritten_;
  const HostLaunches& launches_;
  /// Maps the last site to the first site of each host function body that launches no template kernel.
  std::map<std::size_t, std::size_t> host_only_bodies_;
  std::unordered_map<std::string_view, int> times_tested_;
  /// With template kernels, any macro that host code uses may decide an instance.
  std::unordered_set<std::string_view> code_words_;
};

}  // namespace

std::vector<Difference> uncertain_device_code(const Preprocessed& text, const Selection& selection,
                                              const Rewrite& rewritten, const HostLaunches& launches) {
  std::vector<Difference> differences;
  for (const UncertainCode& code : text.uncertain_code) {
    const bool counts =
        code.only_if_written_out ? rewritten.written_out.contains(code.site) : rewritten.kept_sites[code.site];
    if (counts) differences.push_back({text.sites[code.site], code.reason});
  }
  if (text.uncertain_conditionals.empty()) return differences;
  const ConditionalReview review(text, selection, rewritten, launches);
  std::unordered_set<const char*> seen;
  for (const UncertainConditional& uncertain : text.uncertain_conditionals) {
    if (differences.size() >= most_differences) break;
    if (review.affects_device_code(uncertain) && seen.insert(uncertain.conditional.text.data()).second)
      differences.push_back({uncertain.conditional, uncertain.reason});
  }
  return differences;
}

}  // namespace cukload::detail
