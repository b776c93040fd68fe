#include "job/check/coverage.hpp"

#include "job/values/summary.hpp"
#include "job/values/typed.hpp"

#include <cmath>

namespace cukload::job {
namespace {

std::uint64_t sign_bit(Scalar type) noexcept { return std::uint64_t{1} << (8 * detail::size_of(type) - 1); }

IndexRange longest_unchanged(const Array& before, const Array& after) {
  return with_bits(detail::size_of(before.type()), [&]<class Bits>(Bits) {
    const std::byte* const old_data = before.bytes().data();
    const std::byte* const new_data = after.bytes().data();
    IndexRange longest;
    std::size_t start = 0;
    for (std::size_t index = 0; index < before.count(); ++index) {
      if (load<Bits>(old_data, index) != load<Bits>(new_data, index)) {
        start = index + 1;
      } else if (index + 1 - start > longest.length) {
        longest = {.start = start, .length = index + 1 - start};
      }
    }
    return longest;
  });
}

/// Whether so long a stretch is to be expected between numbers that were touched at random, as a ReLU or a scatter
/// does.
bool could_be_chance(const Coverage& coverage, IndexRange gap) {
  const auto touched = static_cast<double>(coverage.touched);
  const double untouched_share = 1 - touched / static_cast<double>(coverage.count);
  return (touched + 1) * std::pow(untouched_share, static_cast<double>(gap.length)) > 1e-4;
}

}  // namespace

Coverage measure_coverage(const PlannedBuffer& planned, const Array& after) {
  const Array& before = planned.data;
  const bool is_output = planned.is_assumed_output;
  Coverage coverage{.count = after.count(),
                    .touched = count_changed(before, after),
                    .is_assumed_output = is_output,
                    .from_zeros = planned.all_zero};
  if (is_output && coverage.touched == coverage.count) coverage.written = coverage.count;
  if (coverage.touched == coverage.count || (coverage.touched == 0 && !is_output)) return coverage;

  const IndexRange gap = longest_unchanged(before, after);
  const bool is_unwritten_end = is_output && gap.start == coverage.touched && gap.start + gap.length == coverage.count;
  if (is_unwritten_end || !could_be_chance(coverage, gap)) coverage.gap = gap;
  return coverage;
}

Array marks_for(const Array& after) {
  Array marks = Array::zeros(after.type(), after.shape());
  with_bits(detail::size_of(after.type()), [&]<class Bits>(Bits) {
    const auto mark = static_cast<Bits>(detail::is_floating(after.type()) ? sign_bit(after.type()) : 1);
    for (std::size_t index = 0; index < after.count(); ++index) {
      if (load<Bits>(after.bytes().data(), index) == 0) store(marks.bytes().data(), index, mark);
    }
  });
  return marks;
}

std::vector<bool> marks_left(const Array& marks, const Array& after) {
  std::vector<bool> left(marks.count());
  with_bits(detail::size_of(marks.type()), [&]<class Bits>(Bits) {
    for (std::size_t index = 0; index < left.size(); ++index) {
      const Bits mark = load<Bits>(marks.bytes().data(), index);
      left[index] = mark != 0 && load<Bits>(after.bytes().data(), index) == mark;
    }
  });
  return left;
}

}  // namespace cukload::job
