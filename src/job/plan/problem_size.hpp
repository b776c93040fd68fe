#pragma once

// The size of the problem that a kernel is to solve, from the sizes that were given.

#include <cukload/dim3.hpp>

#include "job/plan/roles.hpp"
#include "job/values/array.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::job {

inline constexpr std::uint64_t default_length = std::uint64_t{1} << 20;

/// What is known about one parameter.
struct ParameterFacts {
  std::string name{};
  ParameterRole role = ParameterRole::other;
  std::size_t size = 0;  ///< Of an integer, or of a pointer's element.
  bool named = true;
  std::optional<std::uint64_t> number{};  ///< A given integer. A negative one counts as 0.
  std::optional<Shape> shape{};           ///< Of a given buffer.

  [[nodiscard]] std::uint64_t length() const noexcept;
};

struct ProblemSize {
  enum class Kind : std::uint8_t {
    unbounded,  ///< No parameter tells the kernel where to stop, so every thread must have its element.
    line,
    matrix,
  };

  Kind kind = Kind::unbounded;
  /// For each parameter that is a size, a stride or an offset: its value, given or assumed.
  std::vector<std::optional<std::uint64_t>> values{};
  /// "to fit x" if a given buffer decided the assumed sizes; otherwise empty.
  std::string source{};
  std::uint64_t length = 0;  ///< Enough elements for any buffer.
  std::uint64_t least = 0;   ///< The elements that a main input or output needs.
  std::uint64_t row = 0;     ///< The last extent of a matrix.
  std::uint64_t stride = 1;
  std::uint64_t offset = 0;
  Dim3 items{};

  /// The length of a buffer in which `count` elements are used, given the stride and the offset.
  [[nodiscard]] std::uint64_t span_of(std::uint64_t count) const noexcept;
};

/// `dimensions` is as in `LaunchHints`.
[[nodiscard]] ProblemSize infer_problem_size(std::span<const ParameterFacts> facts, int dimensions);

[[nodiscard]] bool is_size(ParameterRole role) noexcept;

/// Saturates at the largest signed value, which every later limit refuses.
[[nodiscard]] std::uint64_t saturating_product(std::uint64_t left, std::uint64_t right) noexcept;
[[nodiscard]] std::uint64_t volume(Dim3 extents) noexcept;

}  // namespace cukload::job
