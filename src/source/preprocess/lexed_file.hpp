#pragma once

#include "source/source_tree.hpp"

#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

[[nodiscard]] inline bool opens_conditional(std::string_view directive) {
  return directive == "if" || directive == "ifdef" || directive == "ifndef";
}

[[nodiscard]] inline bool continues_conditional(std::string_view directive) {
  return directive == "else" || directive == "elif" || directive == "elifdef" || directive == "elifndef";
}

/// A file's tokens, with each directive's words, and a link from each branch of a conditional to the next branch.
struct LexedFile {
  struct Directive {
    std::vector<Token> words{};
    std::size_t next_branch = 0;

    [[nodiscard]] std::string_view name() const { return words.empty() ? "" : words.front().text; }
  };

  /// Throws `limit_exceeded` if conditionals are nested too deep.
  explicit LexedFile(const SourceFile& file);

  /// Whether the file begins with an include guard: `#ifndef X` and `#define X`.
  [[nodiscard]] bool begins_with_guard(std::string_view macro) const;

  std::vector<Token> tokens;
  std::unordered_map<std::size_t, Directive> directives;
};

}  // namespace cukload::detail
