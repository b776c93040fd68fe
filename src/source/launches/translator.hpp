#pragma once

#include "source/launches/sites.hpp"

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::detail::launches {

/// Rewrites pieces of one host function, or of one class, so that they compile as device code by themselves.
///
/// It replaces each local name by what that stands for: a typedef by its type, a constant by its value, and a
/// variable by an expression of its type. So a statement needs no other, and can be left out alone.
/// What can't be rewritten throws; `attempt` catches that.
class Translator {
public:
  Translator(const HostProgram& program, const ParsedFunction& function, std::span<const LaunchSite> sites = {});
  Translator(const HostProgram& program, const Class& owner);

  [[nodiscard]] std::optional<std::string> attempt(const std::function<std::string()>& action);

  /// A type or a constant expression.
  [[nodiscard]] std::string exact(TokenRange range);
  /// The symbol's declaration under another name, or with none its type.
  [[nodiscard]] std::string declaration(const Symbol& symbol, std::string_view name = {});
  [[nodiscard]] std::string constant(const Symbol& symbol);
  /// A list of template parameters, without its brackets.
  [[nodiscard]] std::string template_parameters(std::span<const Symbol> parameters, bool with_defaults);
  [[nodiscard]] std::string result();
  /// The class that skeletons use for the owner, with its template arguments.
  [[nodiscard]] std::string self();
  /// A member of the user's own class.
  [[nodiscard]] std::string original(const Class& owner, std::string_view member);
  [[nodiscard]] static std::string parameter_name(const Symbol& parameter);

  /// What instantiates the same as the site does, under the same conditions.
  [[nodiscard]] std::string statement(const LaunchSite& site, const Region* within = nullptr);
  /// What instantiates the same as the function, which is an explicit instantiation of `site`, does.
  [[nodiscard]] std::string instantiation(const LaunchSite& site);

private:
  struct Untranslatable : std::exception {};

  struct Place {
    const ParsedFunction* function = nullptr;
    const Class* owner = nullptr;
    const Scope* scope = nullptr;
  };

  /// The translation of some tokens, which end before `end`.
  struct Piece {
    enum class Kind : std::uint8_t { value, type, unknown };
    std::string text{};
    std::size_t end = 0;
    Kind kind = Kind::value;
  };

  enum class Need : std::uint8_t { value, type };

  /// What a name refers to.
  struct Meaning {
    std::size_t at = 0;  ///< Its first word that isn't a namespace.
    const Symbol* symbol = nullptr;
    const Global* global = nullptr;
    Place place{};  ///< Of the declaration.
    bool is_inherited = false;
  };

  /// Moves to a declaration's place for a while, and bounds the recursion.
  class Visit {
  public:
    Visit(Translator& translator, Place place);
    Visit(const Visit&) = delete;
    Visit(Visit&&) = delete;
    Visit& operator=(const Visit&) = delete;
    Visit& operator=(Visit&&) = delete;
    ~Visit();

  private:
    Translator* translator_;
    Place outer_;
  };

  /// Gives the translation of one argument of a call.
  using Argument = std::function<std::string(std::size_t index)>;

  // Types and constants: translator.cpp.
  void spend(std::size_t steps);
  void append(std::string& out, std::size_t at);
  /// Appends one word, bracket or qualified name of a declaration. Gives the index after it.
  [[nodiscard]] std::size_t append_type_part(std::string& out, TokenRange range);
  [[nodiscard]] std::string class_name(const Class& owner, bool is_original);
  [[nodiscard]] std::string variable(const Symbol& symbol, bool is_const);
  [[nodiscard]] std::string unevaluated(std::size_t keyword);

  // Names: names.cpp.
  [[nodiscard]] bool inherits(const Class& owner, std::string_view name, std::size_t depth) const;
  /// False for a lambda's parameter, unless that lambda is being written.
  [[nodiscard]] bool is_in_reach(const Symbol& parameter) const;
  [[nodiscard]] Meaning look_up(std::size_t begin) const;
  [[nodiscard]] Piece head(std::size_t begin, Need need);
  [[nodiscard]] Piece library_head(std::size_t begin);
  [[nodiscard]] Piece global_head(const Meaning& meaning, Need need);
  [[nodiscard]] Piece symbol_head(const Meaning& meaning, Need need);
  [[nodiscard]] Piece variable_head(const Meaning& meaning, Need need);

  // Expressions: expressions.cpp.
  /// An expression with the same type.
  [[nodiscard]] std::string typed(TokenRange range);
  [[nodiscard]] std::string typed_list(TokenRange range);
  [[nodiscard]] bool is_type(TokenRange range);
  [[nodiscard]] bool is_cast(std::size_t open, std::size_t end);
  [[nodiscard]] std::size_t after_operand(std::size_t at, std::size_t end);
  [[nodiscard]] Piece operand(TokenRange range);
  [[nodiscard]] Piece primary(TokenRange range);
  [[nodiscard]] bool is_host_method(const Meaning& meaning, std::size_t begin, std::size_t last) const;
  [[nodiscard]] Piece named(TokenRange range);
  [[nodiscard]] Piece function_result(std::size_t name, const Scope& scope);
  [[nodiscard]] Piece member(const std::string& object, std::size_t access);
  [[nodiscard]] Piece method_result(const std::string& object, std::size_t name);
  [[nodiscard]] Piece lambda(TokenRange range);

  // Calls: calls.cpp.
  [[nodiscard]] static std::vector<const ParsedFunction*> overloads(HostProgram::Functions all);
  [[nodiscard]] std::vector<TokenRange> template_arguments(std::size_t name) const;
  /// How many there are; `nowhere` if they end in a pack, which is taken to leave nothing to deduce.
  [[nodiscard]] std::size_t given_count(std::size_t name) const;
  [[nodiscard]] std::string callee(std::string_view prefix, std::size_t name);
  [[nodiscard]] std::string arguments(std::span<const ParsedFunction* const> candidates, std::size_t name,
                                      std::size_t count, const Argument& argument);
  [[nodiscard]] std::string arguments(std::span<const ParsedFunction* const> candidates, std::size_t name,
                                      std::size_t open);
  /// The type that a function's name is converted to, which picks the instance where no call does.
  [[nodiscard]] std::optional<std::string> target_type(std::size_t name);
  [[nodiscard]] std::string address(const std::string& function, std::span<const ParsedFunction* const> candidates,
                                    std::size_t name);
  [[nodiscard]] std::string receiver(std::size_t name);
  [[nodiscard]] std::string kernel_use(const LaunchSite& site);
  [[nodiscard]] std::string use(const LaunchSite& site);

  const HostProgram* program_;
  const TokenReader* text_;
  std::span<const LaunchSite> sites_;
  Place place_;
  std::vector<std::size_t> lambdas_;  ///< Where those begin that are being written.
  bool lambda_is_called_ = false;     ///< Whether the statement's callee calls the lambdas that it is given.
  bool has_pack_ = false;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace cukload::detail::launches
