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
  Scope scope{};                          ///< The enclosing namespaces.
  std::vector<std::string_view> names{};  ///< The declared names, unqualified. An operator is "operator".
  std::size_t name_at = 0;                ///< The index of a function's name. `A::` or `<int>` may be beside the name.

  TokenRange template_parameters{};  ///< Inside the last `template <...>`.
  TokenRange parameters{};           ///< Inside a function's parentheses.
  TokenRange body{};                 ///< With its braces, and a constructor's initialisers. Empty if there is no body.
  std::vector<Entity> members{};     ///< Of a class.

  bool is_template = false;       ///< Begins with `template <`, so this includes specialisations.
  bool is_instantiation = false;  ///< Begins with `template` and no `<`.
  bool is_kernel = false;
  bool inherits_kernel_mark = false;  ///< Specialises or instantiates a kernel, without saying `__global__`.
  bool may_be_kernel = false;         ///< Like `inherits_kernel_mark`, but a host template has the same name.
  bool is_malformed = false;          ///< Not a valid declaration, whatever its names mean.
  bool on_device = false;             ///< Has `__device__`, `__global__` or a memory space.
  bool on_host = false;               ///< Has `__host__`.
  bool is_inline = false;             ///< Also true if constexpr, a template, or defined in its class.
  bool is_constant = false;           ///< constexpr; or a variable that is itself const.

  /// Whether this defines an inline function for neither the host nor the device.
  [[nodiscard]] bool is_unannotated_function() const noexcept {
    return kind == Kind::function && is_inline && !body.empty() && !on_device && !on_host;
  }
};

/// The declarations in preprocessed text, in order, with namespaces and `extern "C"` blocks opened up.
/// It takes linear time. Throws `limit_exceeded` if namespaces or classes nest deeper than `max_nesting`.
/// With `is_device_by_default`, a function or variable that isn't marked `__host__` counts as `__device__`.
[[nodiscard]] std::vector<Entity> outline(TokenSpan tokens, bool is_device_by_default = false);

inline constexpr std::size_t max_nesting = 128;

}  // namespace cukload::detail
