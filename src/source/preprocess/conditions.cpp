#include "source/preprocess/conditions.hpp"

#include "source/brackets.hpp"
#include "source/host_headers/feature_tests.hpp"
#include "source/host_headers/respelling.hpp"
#include "source/preprocess/expression.hpp"
#include "source/text_patterns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cukload::detail {
namespace {

/// A guess at whether the toolkit's headers define the macro. Only NVRTC can then decide the conditional.
bool may_be_toolkit_macro(std::string_view name) {
  return matches_list("*CUDA* *CUB_* *CCCL* *THRUST* *CURAND* *_CG_* *NV_* *__half*", name);
}

bool is_operator_word(const MacroToken& token) { return matches_list("and or not true false", token.text); }

/// Only the host compiler's major version is known.
bool is_minor_version_macro(const MacroToken& token) {
  return token.is("__GNUC_MINOR__") || token.is("__GNUC_PATCHLEVEL__");
}

}  // namespace

Conditions::Conditions(MacroTable& macros, HostEnvironment host, const std::vector<std::string>& included)
    : macros_(macros), host_(std::move(host)), included_(included) {}

void Conditions::mark_uncertain(std::string reason) {
  if (decision_.uncertainty.empty()) decision_.uncertainty = std::move(reason);
}

MacroToken Conditions::number(std::optional<int> value) {
  if (!value) return {.text = "unknown", .kind = TokenKind::word, .spaced = true, .painted = true};
  std::string_view text = *value == 0 ? "0" : "1";
  if (*value > 1) text = texts_.emplace_back(std::to_string(*value));
  return {.text = text, .kind = TokenKind::number, .spaced = true};
}

const Macro* Conditions::find(std::string_view name) {
  if (const Macro* own = macros_.own(name)) return own;
  if (is_minor_version_macro({.text = name}) || host_.why_changed_by_flag(name)) return nullptr;
  if (const Macro* known = macros_.any(name)) {
    // A name that `##` produced appears nowhere in the text, but NVRTC still needs the macro's definition.
    if (from_environment_.insert(name).second) tested_.push_back(name);
    return known;
  }
  if (macros_.is_undefined(name)) return nullptr;
  auto learned = learned_.find(name);
  if (learned == learned_.end()) {
    std::optional<std::string> definition = host_.definition(name, included_);
    if (!definition) return nullptr;
    learned = learned_.try_emplace(name).first;
    if (!definition->empty()) {
      const std::vector<Token> words = lex_directive(Lexer(texts_.emplace_back(std::move(*definition))).next());
      learned->second = parse_macro(std::span(words).subspan(1));
    }
  }
  decision_.nvrtc_may_disagree = true;
  const std::optional<Macro>& macro = learned->second;
  return macro ? &*macro : nullptr;
}

std::optional<bool> Conditions::is_defined(std::string_view name) {
  if (!is_guessing_) tested_.push_back(name);
  if (find(name) != nullptr || is_minor_version_macro({.text = name})) return true;
  if (std::optional<std::string> reason = host_.why_changed_by_flag(name)) {
    mark_uncertain(std::move(*reason));
    return is_guessing_ ? std::optional(macros_.any(name) != nullptr) : std::nullopt;
  }
  decision_.nvrtc_may_disagree = decision_.nvrtc_may_disagree || name == "_Pragma";
  if (matches_list(
          "_Pragma __has_include __has_include_next __has_attribute __has_cpp_attribute __has_builtin __FILE__ "
          "__LINE__ __DATE__ __TIME__",
          name))
    return true;
  if (macros_.is_undefined(name) || learned_.contains(name)) return false;
  const bool is_rough = host_.settings().mode != HostEnvironment::Mode::nvcc;
  const std::optional<std::string> header = host_.may_define(name, included_);
  if (header) mark_uncertain(fmt::format("under nvcc, {} may define {}", *header, name));
  if ((header || is_rough) && !included_.empty() && may_be_toolkit_macro(name) && !name.starts_with("__CUDACC"))
    return std::nullopt;
  return !header || is_guessing_ ? std::optional(false) : std::nullopt;
}

std::vector<MacroToken> Conditions::expanded(TokenSpan tokens) {
  std::vector<MacroToken> result;
  expander_.expand(tokens, result);
  return result;
}

/// Evaluates a call such as `__has_include(...)` or `__has_builtin(...)`, which is left after macro expansion.
MacroToken Conditions::answer_call(TokenSpan call, const FindHeader& find_header) {
  std::optional<int> value;
  if (call.size() > 3 && call.front().is("__has_include")) {
    value = find_header(call[2].text.data());
  } else if (call.size() > 3) {
    std::string operand;
    for (const MacroToken& token : call.subspan(2, call.size() - 3)) operand += token.text;
    value = feature_test(call.front().text, operand);
    decision_.nvrtc_may_disagree = true;
  }
  if (!value) mark_uncertain(fmt::format("what {} gives under nvcc isn't known", spelling(call)));
  return number(value);
}

/// The operands of `defined` and `__has_include` must not be expanded, so those are answered first.
std::vector<MacroToken> Conditions::with_first_answers(TokenSpan expression, const FindHeader& find_header) {
  std::vector<MacroToken> asked;
  for (std::size_t i = 0; i < expression.size(); ++i) {
    const MacroToken& token = expression[i];
    const bool is_call = i + 2 < expression.size() && expression[i + 1].is("(");
    const std::size_t last = is_call ? skip_group(expression, i + 1) - 1 : i + 1;
    if (token.is("defined") && last < expression.size()) {
      asked.push_back(number(is_defined(expression[is_call ? i + 2 : i + 1].text)));
      i = last;
    } else if (token.is("__has_include") && is_call) {
      asked.push_back(answer_call(expression.subspan(i, last + 1 - i), find_header));
      i = last;
    } else {
      if (token.is_word()) tested_.push_back(token.text);
      if (token.text.starts_with("__has_")) decision_.nvrtc_may_disagree = true;
      asked.push_back(token);
    }
  }
  return asked;
}

std::optional<bool> Conditions::evaluate(TokenSpan expression, const FindHeader& find_header) {
  const std::vector<MacroToken> tokens = expanded(with_first_answers(expression, find_header));
  for (const MacroToken& word : expander_.take_spelled_words()) {
    if (word.is("##") ? host_.settings().is_strict : word.scanned && !is_defined(word.text).has_value())
      return std::nullopt;
    decision_.nvrtc_may_disagree = decision_.nvrtc_may_disagree || respelled_macro(word.text) != word.text;
  }
  std::vector<MacroToken> answered;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const MacroToken& token = tokens[i];
    if (token.is("defined")) return std::nullopt;
    if (!token.is_word() || token.painted || is_operator_word(token)) {
      answered.push_back(token);
    } else if (i + 1 < tokens.size() && tokens[i + 1].is("(")) {
      const std::size_t end = skip_group(tokens, i + 1);
      answered.push_back(answer_call(std::span(tokens).subspan(i, end - i), find_header));
      i = end - 1;
    } else {
      answered.push_back(is_defined(token.text) == false ? number(0) : token);
    }
  }
  return evaluate_for_any_release(std::move(answered));
}

std::optional<bool> Conditions::evaluate_for_any_release(std::vector<MacroToken> tokens) {
  if (std::ranges::none_of(tokens, is_minor_version_macro)) return evaluate_condition(tokens);
  decision_.nvrtc_may_disagree = true;
  constexpr int minor_versions = 6;
  constexpr int patch_levels = 2;
  std::optional<bool> agreed;
  for (int release = 0; release < minor_versions * patch_levels; ++release) {
    std::vector<MacroToken> tried = tokens;
    for (MacroToken& token : tried) {
      if (is_minor_version_macro(token))
        token = number(token.is("__GNUC_MINOR__") ? release / patch_levels : release % patch_levels);
    }
    const std::optional<bool> holds = evaluate_condition(tried);
    if (release > 0 && holds != agreed) {
      mark_uncertain("the host compiler's minor version isn't known");
      return is_guessing_ ? holds : std::nullopt;
    }
    agreed = holds;
  }
  return agreed;
}

/// Evaluates once without guesses, and guesses only if that fails. An unknown macro doesn't make the result uncertain
/// if the rest of the condition decides it.
Decision Conditions::decided(const std::function<std::optional<bool>()>& ask) {
  decision_ = {};
  is_guessing_ = false;
  decision_.holds = ask();
  if (decision_.holds) {
    decision_.uncertainty.clear();
  } else {
    mark_uncertain("how nvcc decides this conditional isn't known");
    is_guessing_ = true;
    decision_.holds = ask();
  }
  return std::exchange(decision_, {});
}

Decision Conditions::decide(TokenSpan expression, const FindHeader& find_header) {
  return decided([&] { return evaluate(expression, find_header); });
}

Decision Conditions::decide_defined(std::string_view macro) {
  return decided([&] { return is_defined(macro); });
}

}  // namespace cukload::detail
