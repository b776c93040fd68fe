#pragma once

// How much of a buffer a launch wrote, as far as its contents before and after can tell.

#include "job/plan/buffer_set.hpp"
#include "job/values/array.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace cukload::job {

/// Consecutive numbers of a buffer.
struct IndexRange {
  std::size_t start = 0;
  std::size_t length = 0;
};

struct Coverage {
  std::size_t count = 0;
  std::size_t touched = 0;  ///< The numbers whose bits differ from before.
  bool is_assumed_output = false;
  bool from_zeros = false;  ///< The buffer began as zeros, as outputs do.
  /// How many numbers of an assumed output were written. Known if all of them changed, or after a second launch.
  std::optional<std::size_t> written{};
  /// The longest unchanged range, if it is too long to have kept its values by chance.
  std::optional<IndexRange> gap{};
};

/// `after` is what the buffer held after the launch.
[[nodiscard]] Coverage measure_coverage(const PlannedBuffer& planned, const Array& after);

/// The initial content for a second launch, which tells stored zeros from untouched ones: a mark where `after` has a
/// zero, and zero elsewhere. A float's mark is -0, which adds like 0, and an integer's is 1.
[[nodiscard]] Array marks_for(const Array& after);

/// For each number, whether it still holds its mark.
[[nodiscard]] std::vector<bool> marks_left(const Array& marks, const Array& after);

}  // namespace cukload::job
