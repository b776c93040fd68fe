#pragma once

#include "source/macros.hpp"
#include "support/enumerator.hpp"

#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// The namespaces around a declaration, outermost first. An unnamed namespace is an empty string.
using Scope = std::vector<std::string>;

/// "geo::nested", leaving unnamed namespaces out.
[[nodiscard]] std::string qualified_name(const Scope& scope, std::string_view name);

struct DeclaredParameter {
  std::string name{};   ///< Empty for an unnamed parameter.
  std::string type{};   ///< The parameter's other tokens, with no spaces.
  std::string bound{};  ///< The name that limits this array's index: `n` if the body has `i < n` and `a[i]`.

  static auto fields(auto& self) { return std::tie(self.name, self.type, self.bound); }
};

/// Whether the parameter's type uses only built-in names, so that no typedef can hide the real type.
[[nodiscard]] bool is_built_in(const DeclaredParameter& param);

struct DeclaredKernel {
  Scope scope{};
  std::string name{};
  bool is_template = false;
  std::vector<DeclaredParameter> params{};
  /// The highest axis of `threadIdx` or `blockIdx` that the kernel's body reads: 1 for `x` to 3 for `z`, or 0 for none.
  int dimensions = 0;
  bool uses_dynamic_shared = false;  ///< The kernel's body declares an `extern __shared__` array.
  std::vector<DeclaredParameter> template_params{};

  static auto fields(auto& self) {
    return std::tie(self.scope, self.name, self.is_template, self.params, self.dimensions, self.uses_dynamic_shared,
                    self.template_params);
  }
};

struct DeclaredVariable {
  Scope scope{};
  std::string name{};
  bool is_constant = false;

  static auto fields(auto& self) { return std::tie(self.scope, self.name, self.is_constant); }
};

/// The kernel definitions and device variables in a source. An undecided conditional contributes both of its branches,
/// so use this only for names. Only the compiler's output shows which kernels exist.
struct Declarations {
  std::vector<DeclaredKernel> kernels{};
  std::vector<DeclaredVariable> variables{};
  std::vector<Enumerator> enumerators{};
  bool mentions_c_linkage = false;

  void add(const Declarations& later);
};

/// Turns "fill<int>" into "geo::fill<int>", if only one kernel template has that name. Kernel lookup follows the same
/// rule.
[[nodiscard]] std::string qualified_instance(std::string_view typed, const Declarations& declared);

/// The expression for the address of an instance of a kernel or variable template. A cast is left as it is.
[[nodiscard]] std::string address_of_instance(std::string_view instance);

struct Entity;

[[nodiscard]] Declarations find_declarations(TokenSpan tokens, std::span<const Entity> entities);

}  // namespace cukload::detail
