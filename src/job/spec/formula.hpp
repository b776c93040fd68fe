#pragma once

#include <cukload/dim3.hpp>

#include <concepts>
#include <string>
#include <utility>

namespace cukload::job {

/// As `--grid` and `--block` take it: "4", "16,16".
[[nodiscard]] std::string extents_text(Dim3 extents);

/// A number, up to three extents, or expressions for them such as "cdiv(n,256),4". The planner works it out once the
/// names in it have their values.
struct Formula {
  Formula(std::string expression) : text(std::move(expression)) {}
  Formula(const char* expression) : text(expression) {}
  Formula(std::integral auto number) : text(std::to_string(number)) {}
  Formula(Dim3 extents) : text(extents_text(extents)) {}

  friend bool operator==(const Formula&, const Formula&) = default;

  std::string text;
};

}  // namespace cukload::job
