#pragma once

// What `--expect` says a buffer or global should hold.

#include "job/check/check.hpp"
#include "job/check/tolerances.hpp"
#include "job/plan/plan.hpp"

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cukload::job {

/// Whether one shape only merges extents of the other, as 32x16 does with 8x4x16. Anything else, such as a transpose,
/// pairs the wrong numbers. An element has `lanes` numbers.
[[nodiscard]] bool only_regroups(const Shape& one, const Shape& other, std::size_t lanes);

/// What is to be checked, as it is known before the launch.
struct CheckedArray {
  std::string name{};
  Scalar type = Scalar::none;
  Shape shape{};                 ///< In numbers.
  std::size_t element_size = 0;  ///< 16 for a `float4`; 0 if an element is a number.
};

class Expectation {
public:
  /// Reads `[TYPE:]VALUE`, with files under `folder`. Throws `bad_argument`, with the cause alone, for a value that is
  /// wrong or doesn't fit; or what reading a file throws.
  Expectation(CheckedArray checked, std::string_view text, const Plan& plan, const BufferSet& buffers,
              const std::filesystem::path& folder = {});

  [[nodiscard]] const CheckedArray& checked() const noexcept { return checked_; }

  /// `buffers` must be the set that the constructor was given.
  [[nodiscard]] Check check(const Array& actual, const BufferSet& buffers, const Tolerances& tolerances) const;

private:
  void use_buffer(std::string_view name, const BufferSet& buffers);
  void require_fit(const Shape& shape) const;

  CheckedArray checked_;
  std::string label_;
  Array values_;
  std::optional<std::size_t> buffer_;  ///< For `@NAME`, the buffer that stands in for `values_`.
};

}  // namespace cukload::job
