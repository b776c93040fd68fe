#pragma once

// How much of a buffer a launch wrote, as far as its contents before and after can tell.

#include "plan/plan.hpp"
#include "values/array.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace cukload::cli {

/// Consecutive numbers of a buffer.
struct Stretch {
  std::size_t start = 0;
  std::size_t length = 0;
};

struct Coverage {
  std::size_t count = 0;
  std::size_t touched = 0;  ///< The numbers whose bits differ from before.
  bool marked = false;      ///< Then `touched` counts all that were written, and not only those that changed.
  bool from_zeros = false;  ///< It was given as zeros, as outputs are.
  /// The longest stretch that wasn't touched, if it is too long to be numbers that happened to keep their values.
  std::optional<Stretch> gap{};
};

/// Fills each floating output that nobody gave with negative zeros, which add as zeros do and yet show a store of zero.
/// What somebody gave keeps its bits. Returns the indices of the buffers that it marked.
[[nodiscard]] std::vector<std::size_t> mark_outputs(Plan& plan);

/// Turns the marks that are left into plain zeros. Returns how many numbers then differ from zero.
std::size_t clear_marks(Array& array) noexcept;

/// `after` is what the buffer held after the launch, with any marks still in it.
[[nodiscard]] Coverage measure_coverage(const PlannedBuffer& planned, const Array& after, bool marked);

}  // namespace cukload::cli
