#pragma once

#include "source/launches/token_reader.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace cukload::detail::launches {

/// One name that a declaration introduces, and where its parts are.
struct Symbol {
  enum class Kind : std::uint8_t {
    variable,
    alias,       ///< A typedef, whose type is `specifiers` and `declarator`.
    synonym,     ///< Another spelling of the name in `specifiers`.
    enumerator,  ///< Its value is `initialiser` plus `index`.
    parameter,
    template_parameter,  ///< All of it but the default is in `specifiers`.
    named_type,          ///< A class or a named enum, or an enumerator of one: only the original will do.
  };

  Kind kind = Kind::variable;
  std::size_t name = nowhere;
  TokenRange specifiers{};
  TokenRange declarator{};
  TokenRange initialiser{};      ///< Without its `=`.
  std::size_t index = 0;         ///< Of a parameter, in its list.
  std::size_t lambda = nowhere;  ///< Where the lambda begins whose parameter it is.
  bool is_constant = false;
  bool is_static = false;
  bool is_auto = false;
  bool is_generic = false;  ///< A lambda's parameter whose type each call decides.
  bool is_pack = false;
  bool is_type = false;      ///< A template parameter that stands for one.
  bool is_direct = false;    ///< Its initialiser is a list in brackets.
  bool is_element = false;   ///< Its initialiser is the range of a `for`.
  bool is_optional = false;  ///< This or another declaration of the parameter gives it a default.
};

/// What a statement or a member declares; nothing if it isn't a declaration.
[[nodiscard]] std::vector<Symbol> read_declaration(const TokenReader& text, TokenRange range);
[[nodiscard]] std::vector<Symbol> read_parameters(const TokenReader& text, TokenRange range);
[[nodiscard]] std::vector<Symbol> read_template_parameters(const TokenReader& text, TokenRange range);

/// Whether the word occurs in the symbol's type.
[[nodiscard]] bool mentions(const TokenReader& text, const Symbol& symbol, std::string_view word);
[[nodiscard]] bool mentions_any(const TokenReader& text, const Symbol& symbol, const std::vector<Symbol>& others);

}  // namespace cukload::detail::launches
