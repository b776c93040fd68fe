#pragma once

#include "source/lexer.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cukload::detail {

/// A file's text, with all that a search for includes needs to know of it. It is immutable, so that many compiles can
/// share it. Its tokens refer to its text, so it can't be copied.
struct SourceText {
  /// A directive that includes a header or may test for one.
  struct Directive {
    Token whole{};
    std::vector<Token> words{};
  };

  explicit SourceText(std::string decoded);
  SourceText(const SourceText&) = delete;
  SourceText(SourceText&&) = delete;
  SourceText& operator=(const SourceText&) = delete;
  SourceText& operator=(SourceText&&) = delete;
  ~SourceText() = default;

  std::string text;
  std::string digest;  ///< The SHA-256 of the text.
  std::vector<Directive> directives;
  std::vector<std::pair<std::string_view, Token>> definitions;  ///< Each `#define`, with its macro's name.
  bool has_pragma_once = false;
  bool has_digraph_include = false;
  bool names_its_path = false;    ///< It uses `__FILE__` or the like.
  bool names_the_source = false;  ///< It uses `__BASE_FILE__`.
  bool names_the_time = false;    ///< It uses `__TIME__` or the like.
  bool mentions_nvrtc = false;    ///< It uses `__CUDACC_RTC__`.
  bool mentions_main = false;
  bool asks_for_specific_variant = false;  ///< It tests for the features of a target such as sm_90a.
};

using SharedSourceText = std::shared_ptr<const SourceText>;

}  // namespace cukload::detail
