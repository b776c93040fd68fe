#pragma once

// What `--expect` says a buffer or global should hold.

#include "check/check.hpp"
#include "check/tolerances.hpp"
#include "plan/plan.hpp"

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cukload::cli {

/// What is to be checked, as it is known before the launch.
struct Checked {
  std::string name{};
  Scalar type = Scalar::none;
  Shape shape{};                 ///< In numbers.
  std::size_t element_size = 0;  ///< 16 for a `float4`; 0 if an element is a number.
};

class Expectation {
public:
  /// Reads `[TYPE:]VALUE`, with files under `folder`. Throws `bad_argument`, with the cause alone, for a value that is
  /// wrong or doesn't fit; or what reading a file throws.
  Expectation(Checked checked, std::string_view text, const Plan& plan, const std::filesystem::path& folder = {});

  [[nodiscard]] const Checked& checked() const noexcept { return checked_; }

  /// `plan` is the one that it was read for.
  [[nodiscard]] Check check(const Array& actual, const Plan& plan, const Tolerances& tolerances) const;

private:
  void follow(std::string_view name, const Plan& plan);
  void require_fit(const Shape& shape) const;

  Checked checked_;
  std::string label_;
  Array values_;
  std::optional<std::size_t> buffer_;  ///< For `@NAME`, the plan's buffer that stands in for `values_`.
};

}  // namespace cukload::cli
