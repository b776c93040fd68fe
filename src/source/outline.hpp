#pragma once

#include "source/brackets.hpp"
#include "source/declarations.hpp"
#include "source/macros.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Indices into the preprocessed tokens.
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool empty() const noexcept { return begin == end; }
  [[nodiscard]] TokenSpan of(TokenSpan tokens) const noexcept { return tokens.subspan(begin, end - begin); }
};

/// One declaration at namespace scope or in a class, as far as brackets and keywords tell.
struct Entity {
  enum class Kind : std::uint8_t {
    function,  ///< A definition, a prototype or an explicit instantiation.
    variable,
    type,       ///< A class, enum, typedef, alias, concept or using-declaration.
    directive,  ///< `using namespace`.
    assertion,  ///< `static_assert`.
    other,
  };

  Kind kind = Kind::other;
  TokenRange tokens{};
  Scope scope{};                          ///< The namespaces round it.
  std::vector<std::string_view> names{};  ///< What it declares, unqualified. An operator is "operator".
  std::size_t name_at = 0;                ///< A function's name; `A::` or `<int>` may be beside it.

  TokenRange template_parameters{};  ///< Inside the last `template <...>`.
  TokenRange parameters{};           ///< Inside a function's parentheses.
  TokenRange body{};                 ///< With its braces, and a constructor's initialisers. Empty if it has none.
  std::vector<Entity> members{};     ///< Of a class.

  bool is_template = false;       ///< It begins with `template <`, as a specialisation does too.
  bool is_instantiation = false;  ///< It begins with `template` and no `<`.
  bool is_kernel = false;
  bool inherits_kernel_mark = false;  ///< It specialises or instantiates a kernel, and doesn't say `__global__`.
  bool may_be_kernel = false;         ///< The same, but a host template has that name too.
  bool is_malformed = false;          ///< It can't be a declaration, whatever its names mean.
  bool on_device = false;             ///< It has `__device__`, `__global__` or a memory space.
  bool on_host = false;               ///< It has `__host__`.
  bool is_inline = false;             ///< Also by being constexpr, a template, or defined in its class.
  bool is_constant = false;           ///< constexpr; or a variable that is itself const.
};

/// The declarations in preprocessed text, in order, with namespaces and `extern "C"` blocks opened up.
/// It takes linear time. Throws `limit_exceeded` if namespaces or classes nest deeper than `max_nesting`.
[[nodiscard]] std::vector<Entity> outline(TokenSpan tokens);

inline constexpr std::size_t max_nesting = 128;

}  // namespace cukload::detail
