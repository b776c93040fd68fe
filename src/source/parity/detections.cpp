#include "source/host_headers/catalogue.hpp"
#include "source/keywords.hpp"
#include "source/parity/reviews.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::detail {
namespace {

/// Host functions that nvcc declares before a file's first line.
constexpr std::string_view implicit_functions =
    "cuda* ato* str* mem* is* to* get* put* set* f* *printf* *scanf* *rand* calloc realloc aligned_alloc posix_* exit "
    "abort atexit system qsort bsearch div ldiv lldiv time mktime difftime clock_* nanosleep perror remove rename";

void add_names(std::span<const Entity> entities, std::unordered_set<std::string_view>& names) {
  for (const Entity& entity : entities) {
    names.insert(entity.names.begin(), entity.names.end());
    add_names(entity.members, names);
  }
}

class DetectionReview {
public:
  DetectionReview(KeptCode& code, std::span<const Entity> entities)
      : code_(code),
        entities_(entities),
        omits_headers_(std::ranges::any_of(code.text.includes, is_omitted, &OutsideInclude::role)) {}

  void review(std::span<const Entity> entities, bool is_in_template) {
    for (const Entity& entity : entities) {
      const bool is_template = is_in_template || entity.is_template;
      // In a function's body, an undeclared name is an error anyway, unless a `requires` expression tests the name.
      const bool is_asking =
          entity.body.empty() || (entity.members.empty() &&
                                  std::ranges::count(entity.body.of(code_.tokens), "requires", &MacroToken::text) > 0);
      if (is_template) review_range({entity.tokens.begin, is_asking ? entity.tokens.end : entity.body.begin});
      review(entity.members, is_template);
    }
  }

private:
  void review_range(TokenRange range) {
    std::size_t operand_end = 0;
    for (std::size_t at = range.begin; at < range.end; ++at) {
      if (!code_.kept[at] || !code_.tokens[at].is_word()) continue;
      const std::string_view word = code_.tokens[at].text;
      if (word == "requires") operand_end = range.end;
      if (!code_.is(at + 1, "(")) continue;
      if (matches_list("decltype sizeof noexcept", word)) {
        if (at >= operand_end) operand_end = skip_group(code_.tokens, at + 1);
      } else if (at < operand_end && may_be_host_function(at)) {
        code_.add_difference(at, fmt::format("this asks about {}, which only nvcc may declare", word));
      }
    }
  }

  bool may_be_host_function(std::size_t at) {
    const std::string_view word = code_.tokens[at].text;
    if (code_.is(at - 1, ".") || code_.is(at - 1, "->") || code_.is(at - 1, "::") || code_.is(at - 1, "template"))
      return false;
    if (word.starts_with("__") || catalogue().entries_by_name.contains(word) ||
        among(code_.tokens[at], type_keywords) || matches_list("requires alignof typeid min max make_* atomic*", word))
      return false;
    if (!omits_headers_ && !matches_list(implicit_functions, word)) return false;
    if (own_names_.empty()) {
      add_names(entities_, own_names_);
      // Parameters and template parameters always appear somewhere without being called.
      for (std::size_t i = 0; i < code_.tokens.size(); ++i) {
        if (code_.kept[i] && !code_.is(i + 1, "(")) own_names_.insert(code_.tokens[i].text);
      }
    }
    return !own_names_.contains(word);
  }

  KeptCode& code_;
  std::span<const Entity> entities_;
  bool omits_headers_;
  std::unordered_set<std::string_view> own_names_;
};

}  // namespace

void review_detections(KeptCode& code, std::span<const Entity> entities) {
  DetectionReview(code, entities).review(entities, false);
}

}  // namespace cukload::detail
