#pragma once

#include "source/launches/function_body.hpp"

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace cukload::detail::launches {

struct Class {
  const Entity* entity = nullptr;
  const Class* outer = nullptr;
  Scope scope{};
  std::string_view name{};
  std::vector<Symbol> template_parameters{};
  TokenRange specialised_for{};  ///< The arguments after its name, with their brackets.
  TokenRange bases{};
  std::vector<Symbol> members{};  ///< Its data, typedefs and constants.
  std::unordered_map<std::string_view, std::size_t> member_index{};
  std::unordered_set<std::string_view> methods{};
  bool is_dependent = false;  ///< It is a template, or lies in one.
};

/// A function, or other host code that is instantiated like one: an initialiser, a class's bases.
struct ParsedFunction {
  enum class Role : std::uint8_t {
    named,     ///< It is called by its name.
    implicit,  ///< It is taken to be instantiated wherever an object of its class is made.
    hidden,    ///< A template whose calls can't be followed, such as an operator's.
  };

  const Entity* entity = nullptr;
  const Class* owner = nullptr;
  Scope scope{};
  std::string_view name{};  ///< That of its class, if it is a member and isn't `named`.
  Role role = Role::named;
  std::vector<Symbol> template_parameters{};
  std::vector<Symbol> parameters{};
  std::vector<Symbol> owner_parameters{};  ///< The class's, as a definition outside it names them.
  TokenRange specialised_owner{};          ///< `A<int>` in `template <> void A<int>::f()`.
  TokenRange result{};
  TokenRange body{};
  bool is_template = false;  ///< In its own right.
  bool is_specialisation = false;
  bool is_const = false;
  bool names_a_launcher = false;                   ///< A template kernel, or a host template that leads to one.
  mutable std::unique_ptr<FunctionBody> locals{};  ///< Read on demand.

  /// Whether the compiler instantiates what it uses even if nothing calls it.
  [[nodiscard]] bool is_root() const noexcept {
    return !is_template && (owner == nullptr || !owner->is_dependent || is_specialisation);
  }
};

/// A name at namespace scope.
struct Global {
  const Entity* entity = nullptr;
  std::optional<Symbol> symbol{};  ///< Of a variable or a typedef.
};

/// An index of a file's declarations, which knows those that may lead to a template kernel.
class HostProgram {
public:
  using Functions = std::span<const ParsedFunction* const>;

  HostProgram(std::span<const MacroToken> tokens, std::span<const Entity> entities);

  [[nodiscard]] const TokenReader& text() const noexcept { return text_; }
  [[nodiscard]] const std::deque<ParsedFunction>& functions() const noexcept { return functions_; }
  [[nodiscard]] const std::vector<const Entity*>& instantiations() const noexcept { return instantiations_; }
  [[nodiscard]] const FunctionBody& locals(const ParsedFunction& function) const;

  /// Those of one namespace. Unnamed ones don't count.
  [[nodiscard]] Functions kernels(std::string_view name, const Scope& scope) const;
  [[nodiscard]] Functions free_functions(std::string_view name, const Scope& scope) const;
  [[nodiscard]] Functions free_functions(std::string_view name) const { return listed(free_functions_, name); }
  [[nodiscard]] Functions methods(std::string_view name) const { return listed(methods_, name); }
  /// The template and its specialisations.
  [[nodiscard]] std::span<const Class* const> classes(std::string_view name) const;
  /// What the word at `at` most likely means in `from`, after that qualifier.
  [[nodiscard]] const Global* global(std::size_t at, const Scope& qualifier, const Scope& from) const;
  /// Moves `at` past the file's own namespaces that a name begins with, and gives them with aliases replaced.
  [[nodiscard]] Scope read_namespaces(std::size_t& at) const;
  [[nodiscard]] bool is_namespace(std::string_view name) const { return namespaces_.contains(name); }

  /// Whether naming this may instantiate a kernel.
  [[nodiscard]] bool launches(std::string_view name) const { return launching_.contains(name); }
  /// The same, for a variable template or a static member of a class template.
  [[nodiscard]] bool is_launching_variable(std::string_view name) const { return launching_variables_.contains(name); }
  [[nodiscard]] const std::unordered_set<std::string_view>& launching_names() const noexcept { return launching_; }
  /// Whether a template of this name may call one of its arguments, and so a lambda that launches.
  [[nodiscard]] bool invokes(std::string_view name) const { return invoking_.contains(name); }
  /// Whether the class or typedef can't be compiled for the device, so that skeletons must imitate it.
  [[nodiscard]] bool is_imitated(std::string_view name) const { return imitated_.contains(name); }
  /// Whether the parameter's type depends on the function's own template parameters.
  [[nodiscard]] bool is_deduced(const ParsedFunction& function, const Symbol& parameter) const;

private:
  using Names = std::unordered_set<std::string_view>;
  using Index = std::unordered_map<std::string_view, std::vector<const ParsedFunction*>>;

  /// What one qualified name stands for.
  struct Qualified {
    std::optional<std::size_t> global{};  ///< The first, among those of its unqualified name.
    std::vector<const ParsedFunction*> kernels{};
    std::vector<const ParsedFunction*> free_functions{};
  };

  [[nodiscard]] const Qualified& qualified(const Scope& scope, std::string_view name) const;
  void add_free_function(const ParsedFunction& function);
  [[nodiscard]] static Functions listed(const Index& index, std::string_view name);
  void add(const Entity& entity);
  void add_globals(const Entity& entity);
  void add_class(const Entity& entity, const Scope& scope, const Class* outer);
  void add_code(const Entity& entity, const Scope& scope, const Class* owner, TokenRange code);
  void add_function(const Entity& entity, const Class* owner);
  void read_qualifier(ParsedFunction& function) const;
  void choose_role(ParsedFunction& function);
  void share_defaults();
  void find_namespace_uses(std::size_t token_count);

  void find_launchers();
  void find_imitated(std::span<const Entity> entities);
  [[nodiscard]] bool calls_a_parameter(const ParsedFunction& function) const;
  [[nodiscard]] bool needs_host(TokenRange range) const;

  TokenReader text_;
  std::deque<Class> all_classes_;
  std::deque<ParsedFunction> functions_;
  std::vector<const Entity*> instantiations_;
  std::unordered_map<std::string, Qualified> qualified_;
  Index free_functions_;
  Index methods_;
  std::unordered_map<std::string_view, std::vector<const Class*>> classes_;
  std::unordered_map<std::string_view, std::vector<Global>> globals_;
  Names namespaces_;
  /// By name, the places of `using namespace name` and of `namespace name =`, in order.
  std::unordered_map<std::string_view, std::vector<std::size_t>> directives_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> namespace_aliases_;
  Names virtuals_;
  Names launching_;
  Names launching_variables_;
  Names invoking_;
  Names imitated_;
};

}  // namespace cukload::detail::launches
