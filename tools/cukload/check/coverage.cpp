#include "check/coverage.hpp"

#include "values/generate.hpp"
#include "values/summary.hpp"
#include "values/typed.hpp"

#include <cmath>

namespace cukload::cli {
namespace {

std::uint64_t sign_bit(Scalar type) noexcept { return std::uint64_t{1} << (8 * detail::size_of(type) - 1); }

Stretch longest_unchanged(const Array& before, const Array& after) {
  return with_bits(detail::size_of(before.type()), [&]<class Bits>(Bits) {
    const std::byte* const old_data = before.bytes().data();
    const std::byte* const new_data = after.bytes().data();
    Stretch longest;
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
bool could_be_chance(const Coverage& coverage, Stretch gap) {
  const auto touched = static_cast<double>(coverage.touched);
  const double untouched_share = 1 - touched / static_cast<double>(coverage.count);
  return (touched + 1) * std::pow(untouched_share, static_cast<double>(gap.length)) > 1e-4;
}

}  // namespace

std::vector<std::size_t> mark_outputs(Plan& plan) {
  std::vector<std::size_t> marked;
  for (const Binding& param : plan.params) {
    if (param.given != Given::assumed || param.places.size() != 1) continue;
    const std::size_t index = param.places.front().buffer;
    PlannedBuffer& buffer = plan.buffers[index];
    const Scalar type = buffer.data.type();
    if (!buffer.all_zero || buffer.read_only || !detail::is_floating(type)) continue;
    fill_constant(buffer.data, {.type = type, .bits = sign_bit(type)});
    buffer.all_zero = false;
    marked.push_back(index);
  }
  return marked;
}

std::size_t clear_marks(Array& array) noexcept {
  return with_bits(detail::size_of(array.type()), [&]<class Bits>(Bits) {
    const auto mark = static_cast<Bits>(sign_bit(array.type()));
    std::byte* const data = array.bytes().data();
    const std::size_t count = array.count();
    std::size_t nonzero = 0;
    for (std::size_t index = 0; index < count; ++index) {
      const Bits found = load<Bits>(data, index);
      const Bits kept = found == mark ? Bits{} : found;
      store(data, index, kept);
      nonzero += kept != 0 ? 1U : 0U;
    }
    return nonzero;
  });
}

Coverage measure_coverage(const PlannedBuffer& planned, const Array& after, bool marked) {
  const Array& before = planned.data;
  Coverage coverage{.count = after.count(),
                    .touched = count_changed(before, after),
                    .marked = marked,
                    .from_zeros = planned.all_zero};
  if (coverage.touched == coverage.count || (coverage.touched == 0 && !marked)) return coverage;
  const Stretch gap = longest_unchanged(before, after);
  const bool is_unwritten_end = marked && gap.start == coverage.touched && gap.start + gap.length == coverage.count;
  if (is_unwritten_end || !could_be_chance(coverage, gap)) coverage.gap = gap;
  return coverage;
}

}  // namespace cukload::cli
