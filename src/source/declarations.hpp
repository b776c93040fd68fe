#pragma once

#include "source/macros.hpp"
#include "support/enumerator.hpp"

#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// The namespaces round a declaration, outermost first. An unnamed one is an empty string.
using Scope = std::vector<std::string>;

/// "geo::nested", leaving unnamed namespaces out.
[[nodiscard]] std::string qualified_name(const Scope& scope, std::string_view name);

struct DeclaredParameter {
  std::string name{};   ///< Empty if it has none.
  std::string type{};   ///< The rest of its tokens, with no spaces.
  std::string bound{};  ///< `n` for the `a` of a kernel with `i < n` and `a[i]`.

  static auto fields(auto& self) { return std::tie(self.name, self.type, self.bound); }
};

/// Whether its type is spelt with built-in names alone, so that no typedef can disguise it.
[[nodiscard]] bool is_built_in(const DeclaredParameter& param);

struct DeclaredKernel {
  Scope scope{};
  std::string name{};
  bool is_template = false;
  std::vector<DeclaredParameter> params{};
  /// 2 or 3 if its own body reads the `y` or `z` of a thread or block index, else 1; 0 if it reads none.
  int dimensions = 0;
  bool uses_dynamic_shared = false;  ///< Its own body has an `extern __shared__`.

  static auto fields(auto& self) {
    return std::tie(self.scope, self.name, self.is_template, self.params, self.dimensions, self.uses_dynamic_shared);
  }
};

struct DeclaredVariable {
  Scope scope{};
  std::string name{};
};

/// The kernel definitions and device variables in some text. A conditional that couldn't be followed leaves both
/// of its branches here, so this supplies names, and only the compiler's output says what exists.
struct Declarations {
  std::vector<DeclaredKernel> kernels{};
  std::vector<DeclaredVariable> variables{};
  std::vector<Enumerator> enumerators{};
  bool mentions_c_linkage = false;
};

/// "geo::fill<int>" for "fill<int>", if that is the only template of the name: kernels are found so too.
[[nodiscard]] std::string qualified_instance(std::string_view typed, const Declarations& declared);

struct Entity;

[[nodiscard]] Declarations find_declarations(TokenSpan tokens, std::span<const Entity> entities);

}  // namespace cukload::detail
