#include "source/host_headers/catalogue.hpp"
#include "source/host_headers/feature_tests.hpp"
#include "source/keywords.hpp"
#include "source/parity/reviews.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <unordered_map>

namespace cukload::detail {
namespace {

/// The builtins that mean the same under both compilers, if NVRTC has them at all.
constexpr std::string_view shared_builtins =
    "__builtin_expect __builtin_assume* __builtin_unreachable __builtin_align__ __builtin_bit_cast __builtin_addressof "
    "__builtin_launder __builtin_offsetof __builtin_is_constant_evaluated __builtin_huge_val* __builtin_nan* "
    "__builtin_inf* __builtin_va_* __builtin_memcpy __builtin_memset __builtin_alloca __builtin_trap __builtin_LINE "
    "__builtin_clz __builtin_clzll __builtin_popcount __builtin_popcountll __builtin_ffs __builtin_ffsll "
    "__builtin_fabsf";

constexpr std::string_view shared_macros =
    "__NV_* __CUDACC_VER_BUILD__ __CUDACC_DEVICE_ATOMIC_BUILTINS__ __FILE__ __LINE__ __DATE__ __TIME__";

/// How a reserved word may differ between the compilers, in any context. Empty if the word means the same.
std::string reserved_word_difference(std::string_view word) {
  const bool is_macro =
      word.starts_with("__cpp_") || std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
  const bool differs =
      (word.starts_with("__builtin_") && !matches_list(shared_builtins, word)) ||
      matches_list("__GNUC_MINOR__ __GNUC_PATCHLEVEL__ __GNUC_PREREQ __BASE_FILE__ __TIMESTAMP__ __has_include",
                   word) ||
      (is_macro && !matches_list(shared_macros, word) && !catalogue().entries_by_name.contains(word) &&
       is_implicit_macro(word));
  return differs ? fmt::format("{} may have another value under nvcc", word) : "";
}

/// Whether NVRTC may encode the literal differently: it reads the source as bytes, and knows fewer escapes.
bool has_odd_characters(std::string_view literal) {
  const std::size_t quote = literal.find_first_of("\"'");
  const std::string_view prefix = literal.substr(0, quote);
  const bool is_ascii = std::ranges::all_of(literal, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
  if (!is_ascii && !prefix.empty() && prefix != "R") return true;
  if (prefix.ends_with('R')) return false;
  for (auto at = literal.find('\\'); at < literal.size() - 1; at = literal.find('\\', at + 2)) {
    const bool is_narrow_name = prefix.empty() && (literal[at + 1] == 'u' || literal[at + 1] == 'U');
    if (is_narrow_name || literal[at + 1] == 'E') return true;
  }
  return false;
}

/// The literal with `\033` for each `\e`.
std::string with_standard_escapes(std::string_view literal) {
  std::string text(literal);
  if (literal.substr(0, literal.find('"')).ends_with('R')) return text;
  for (auto at = text.find('\\'); at < text.size() - 1; at = text.find('\\', at + 2)) {
    if (text[at + 1] == 'e') text.replace(at + 1, 1, "033");
  }
  return text;
}

/// The innermost function whose body holds the token.
const Entity* enclosing_function(std::span<const Entity> entities, std::size_t at) {
  const auto after = std::ranges::upper_bound(entities, at, {}, [](const Entity& each) { return each.tokens.begin; });
  if (after == entities.begin()) return nullptr;
  const Entity& entity = *std::prev(after);
  if (entity.kind != Entity::Kind::function) return enclosing_function(entity.members, at);
  return at >= entity.body.begin && at < entity.body.end ? &entity : nullptr;
}

class BuiltinReview {
public:
  BuiltinReview(KeptCode& code, std::span<const Entity> entities, const HostEnvironment& host)
      : code_(code), entities_(entities), host_(host) {}

  void run() {
    for (std::size_t at = 0; at < code_.tokens.size(); ++at) {
      if (!code_.kept[at]) continue;
      const MacroToken& token = code_.tokens[at];
      if (token.kind == TokenKind::literal) review_literal(at);
      if (token.is_word()) review_word(at);
      if (token.is("%") && code_.is(at + 1, ":")) code_.add_difference(at, "cukload doesn't follow the digraph %:");
    }
    if (plain_enum_ && underlying_type_)
      code_.add_difference(*underlying_type_,
                           "an enum with no base is unsigned under nvcc and signed under NVRTC; give it a base");
    if (wide_integer_ && uses_std_ && host_.settings().is_strict)
      code_.add_difference(*wide_integer_,
                           "with -std, __int128 is no integer to the traits of nvcc's standard library");
  }

private:
  void review_literal(std::size_t at) {
    const std::string_view literal = code_.tokens[at].text;
    if (has_odd_characters(literal)) code_.add_difference(at, "NVRTC encodes this literal otherwise than nvcc");
    if (!contains(literal, "\\e")) return;
    if (const std::string text = with_standard_escapes(literal); text != literal) code_.replace({at, at + 1}, text);
  }

  void review_word(std::size_t at) {
    const std::string_view word = code_.tokens[at].text;
    if (word == "enum") note_enum(at);
    uses_std_ = uses_std_ || (word == "std" && !code_.is(at - 2, "cuda"));
    if (word == "__int128" || word == "__int128_t" || word == "__uint128_t") wide_integer_ = at;
    if (word == "max_align_t" && code_.is(at - 4, "cuda"))
      code_.add_difference(at, "libcu++'s max_align_t is smaller under NVRTC");
    if (shows_base_of_enum(at)) underlying_type_ = at;
    if (contains(word, "printf") || contains(word, "assert")) {
      if (code_.is(at + 1, "(") && at >= message_end_) message_end_ = skip_group(code_.tokens, at + 1);
    }
    if (word.starts_with("__")) review_reserved_word(at);
  }

  void review_reserved_word(std::size_t at) {
    const std::string_view word = code_.tokens[at].text;
    if (word == "__func__" || word == "__FUNCTION__") {
      review_function_name(at);
    } else if (word == "__PRETTY_FUNCTION__") {
      if (at >= message_end_) code_.add_difference(at, "__PRETTY_FUNCTION__ has another text under nvcc");
    } else if (word == "__LINE__") {
      review_line(at);
    } else if (const int value = language_feature(word, host_.settings().standard).value_or(0); value != 0) {
      code_.replace({at, at + 1}, fmt::format("{}L", value));
    } else {
      const auto [known, is_new] = word_differences_.try_emplace(word);
      if (is_new) known->second = reserved_word_difference(word);
      if (!known->second.empty()) code_.add_difference(at, known->second);
    }
  }

  [[nodiscard]] bool shows_base_of_enum(std::size_t at) const {
    const std::string_view word = code_.tokens[at].text;
    const bool is_in_cuda = at >= 2 && code_.is(at - 2, "cuda");
    return contains(word, "underlying_type") || word == "to_underlying" ||
           (is_in_cuda && matches_list("round_up round_down ceil_div", word));
  }

  void note_enum(std::size_t at) {
    if (code_.is(at + 1, "class") || code_.is(at + 1, "struct")) return;
    constexpr std::size_t longest_head = 16;
    const std::span head = code_.tokens.subspan(at, std::min(longest_head, code_.tokens.size() - at));
    const auto end = std::ranges::find_if(
        head, [](const MacroToken& token) { return token.is(":") || token.is("{") || token.is(";"); });
    plain_enum_ = plain_enum_ || end == head.end() || end->is("{");
  }

  /// NVRTC expands `__func__` and `__FUNCTION__` to the whole signature, and nvcc to the name alone.
  void review_function_name(std::size_t at) {
    const Entity* function = enclosing_function(entities_, at);
    if (function != nullptr && function != last_function_) {
      const std::span body = function->body.of(code_.tokens);
      const auto begins_lambda = [](const MacroToken& a, const MacroToken& b) {
        return a.is("]") && (b.is("(") || b.is("{"));
      };
      has_inner_function_ =
          has(body, "struct") || has(body, "class") || std::ranges::adjacent_find(body, begins_lambda) != body.end();
      last_function_ = function;
    }
    if (function != nullptr && !has_inner_function_ && function->names.front() != "operator") {
      code_.replace({at, at + 1},
                    fmt::format("\"{}{}\"", code_.is(function->name_at - 1, "~") ? "~" : "", function->names.front()));
    } else if (at >= message_end_) {
      code_.add_difference(at, fmt::format("{} has another text here under nvcc", code_.tokens[at].text));
    }
  }

  /// In a macro call that spans several lines, NVRTC's `__LINE__` is the last line. nvcc's is the first line, or the
  /// argument's own line.
  void review_line(std::size_t at) {
    const std::vector<SourceRange>& sites = code_.text.sites;
    const MacroToken& token = code_.tokens[at];
    std::uint32_t line = sites[token.site].line;
    std::size_t last = token.site;
    while (last + 1 < sites.size() && sites[last + 1].is_call_part) {
      if (sites[++last].text.data() == token.text.data()) line = sites[last].line;
    }
    if (sites[last].line != sites[token.site].line) code_.replace({at, at + 1}, std::to_string(line));
  }

  KeptCode& code_;
  std::span<const Entity> entities_;
  const HostEnvironment& host_;
  std::unordered_map<std::string_view, std::string> word_differences_;
  std::size_t message_end_ = 0;  // The end of the latest call of `printf` or `assert`.
  std::optional<std::size_t> underlying_type_;
  bool plain_enum_ = false;
  std::optional<std::size_t> wide_integer_;
  bool uses_std_ = false;
  const Entity* last_function_ = nullptr;
  bool has_inner_function_ = false;
};

}  // namespace

void review_builtins(KeptCode& code, std::span<const Entity> entities, const HostEnvironment& host) {
  BuiltinReview(code, entities, host).run();
}

}  // namespace cukload::detail
