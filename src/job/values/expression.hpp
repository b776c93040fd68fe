#pragma once

// C's arithmetic over named numbers, as in `cdiv(N*C, 128)`. See docs/arguments.md.

#include "image/arguments/scalar.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::job {

/// Whether `/` between integers drops the remainder, as in C.
enum class Division : std::uint8_t { whole, exact };

/// What a name stands for.
struct NameDefinition {
  std::optional<std::string> text{};  ///< An expression, read only if the name is used. Nothing while it is undecided.
  Division division = Division::whole;
  bool variable = false;  ///< It may yet change, as a parameter does when the command line overrides the file.
  std::shared_ptr<bool> was_used{};  ///< If given, it is set when an expression needs the name.
};

using NameTable = std::map<std::string, NameDefinition, std::less<>>;

/// Adds or replaces a name. `definition` is as after `-D`: `NAME=TEXT`, or `NAME` for 1.
void define(NameTable& names, std::string_view definition);

/// Evaluates any number of expressions over one set of names, which must outlive it.
class Evaluator {
public:
  explicit Evaluator(const NameTable& names) : names_(&names) {}

  /// The value of `part`, which lies within `whole`: an i64, or an f64 if a fraction went into it. Nothing if it needs
  /// an undecided name. Throws `bad_argument` with the cause, and `whole` with a caret under the spot.
  [[nodiscard]] std::optional<detail::Number> evaluate(std::string_view whole, std::string_view part,
                                                       Division division = Division::whole);

  /// How often a variable name has been used so far.
  [[nodiscard]] std::size_t variable_uses() const noexcept { return variable_uses_; }
  /// The first undecided name that was needed; empty if none was.
  [[nodiscard]] const std::string& undecided() const noexcept { return undecided_; }

private:
  class Parser;

  struct Known {
    std::optional<detail::Number> value;
    bool variable;
  };

  const NameTable* names_;
  std::map<std::string, Known, std::less<>> known_;
  std::vector<std::string> in_progress_;
  std::size_t variable_uses_ = 0;
  std::string undecided_;
  int depth_ = 0;
};

/// Throws `bad_argument` as `Evaluator` does, and also for a fraction or an undecided name.
[[nodiscard]] std::int64_t evaluate_integer(std::string_view text, const NameTable& names);

[[nodiscard]] bool is_function(std::string_view name) noexcept;

/// The bytes in "f32", "float" or "unsigned long long"; 0 for what is no built-in type.
[[nodiscard]] std::size_t size_of_type(std::string_view name);

}  // namespace cukload::job
