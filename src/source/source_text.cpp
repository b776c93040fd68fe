#include "source/source_text.hpp"

#include "support/hash.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>

namespace cukload::detail {
namespace {

/// `memmem` is many times quicker than `find` for a word that begins with so common a character as `_`.
std::size_t position_in(std::string_view text, std::string_view part, std::size_t from = 0) {
  const void* found = ::memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? std::string_view::npos
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return position_in(text, part) != std::string_view::npos; });
}

bool has_main_call(std::string_view text) {
  for (const std::string_view call : {"main(", "main ("}) {
    for (std::size_t at = position_in(text, call); at != std::string_view::npos; at = position_in(text, call, at + 1)) {
      if (at > 0 && !is_word(text[at - 1])) return true;
    }
  }
  return false;
}

}  // namespace

SourceText::SourceText(std::string decoded)
    : text(std::move(decoded)),
      digest(sha256(text)),
      has_digraph_include(has_any(text, {"%:include"})),
      names_its_path(has_any(text, {"__FILE__", "__BASE_FILE__", "__builtin_FILE", "source_location"})),
      names_the_source(names_its_path && has_any(text, {"__BASE_FILE__"})),
      names_the_time(has_any(text, {"__TIME__", "__DATE__", "__TIMESTAMP__"})),
      mentions_nvrtc(has_any(text, {"__CUDACC_RTC__"})),
      mentions_main(has_main_call(text)),
      asks_for_specific_variant(has_any(text, {"__CUDA_ARCH_FEAT_SM", "__CUDA_ARCH_SPECIFIC__",
                                               "__CUDA_ARCH_FAMILY_SPECIFIC__", "NV_HAS_FEATURE_SM_"})) {
  for_each_directive(text, [&](const Token& whole, const std::vector<Token>& words) {
    const std::string_view name = words[0].text;
    if (name == "define" && words.size() > 1) definitions.emplace_back(words[1].text, whole);
    has_pragma_once = has_pragma_once || (name == "pragma" && words.size() == 2 && words[1].is("once"));
    const bool may_include = std::string_view("include_next").starts_with(name) || name == "import" || name == "embed";
    if (may_include || contains(whole.text, "__has_include") || contains(whole.text, "HAS_INCLUDE"))
      directives.push_back({.whole = whole, .words = words});
  });
}

}  // namespace cukload::detail
