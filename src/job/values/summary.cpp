#include "job/values/summary.hpp"

#include "job/values/typed.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

namespace cukload::job {
namespace {

using detail::Number;

/// Counters as narrow as the data let a loop be vectorised, so counting goes by runs that can't overflow them.
constexpr std::size_t summary_run_length = std::size_t{1} << 14;

/// The bits of a floating type's largest number that isn't a NaN: infinity, for all but e4m3.
std::uint64_t last_ordered_bits(Scalar type) noexcept {
  switch (type) {
    case Scalar::f8e4m3: return 0x7E;
    case Scalar::f8e5m2: return 0x7C;
    case Scalar::f16: return 0x7C00;
    case Scalar::bf16: return 0x7F80;
    case Scalar::f32: return 0x7F80'0000;
    default: return 0x7FF0'0000'0000'0000;
  }
}

template <class T>
Number number_of(Scalar type, T bits) noexcept {
  return {.type = type, .bits = static_cast<std::make_unsigned_t<T>>(bits)};
}

template <class T>
void scan_integers(const Array& array, Summary& summary) noexcept {
  const std::byte* const data = array.bytes().data();
  T low = std::numeric_limits<T>::max();
  T high = std::numeric_limits<T>::min();
  for (std::size_t index = 0; index < array.count(); ++index) {
    const T value = load<T>(data, index);
    low = std::min(low, value);
    high = std::max(high, value);
  }
  summary.min = number_of(array.type(), low);
  summary.max = number_of(array.type(), high);
}

/// Reads floats of any width as signed integers, which sort as the floats do once a negative's magnitude is inverted.
template <class T>
void scan_floats(const Array& array, Summary& summary) noexcept {
  constexpr T top = std::numeric_limits<T>::max();
  const auto ordered = [](T bits) { return static_cast<T>(bits < 0 ? bits ^ top : bits); };
  const auto last = static_cast<T>(last_ordered_bits(array.type()));
  const std::byte* const data = array.bytes().data();
  T low = top;
  T high = std::numeric_limits<T>::min();
  for (std::size_t start = 0; start < array.count(); start += summary_run_length) {
    const std::size_t end = std::min(array.count(), start + summary_run_length);
    std::uint32_t nans = 0;
    std::uint32_t extremes = 0;
    for (std::size_t index = start; index < end; ++index) {
      const T bits = load<T>(data, index);
      const auto magnitude = static_cast<T>(bits & top);
      nans += magnitude > last ? 1U : 0U;
      extremes += magnitude == last ? 1U : 0U;
      // A NaN becomes the integer that can't win. Masks keep the loop free of branches.
      const auto nan_mask = static_cast<T>(magnitude > last ? -1 : 0);
      const auto kept = static_cast<T>(ordered(bits) & ~nan_mask);
      low = std::min(low, static_cast<T>(kept | (top & nan_mask)));
      high = std::max(high, static_cast<T>(kept | (~top & nan_mask)));
    }
    summary.nans += nans;
    if (array.type() != Scalar::f8e4m3) summary.infinities += extremes;
  }
  if (summary.nans == array.count()) return;
  summary.min = number_of(array.type(), ordered(low));
  summary.max = number_of(array.type(), ordered(high));
}

}  // namespace

Summary summarize(const Array& array, std::size_t first_count) {
  Summary summary;
  for (std::size_t index = 0; index < std::min(first_count, array.count()); ++index) {
    summary.first.push_back(array.at(index));
  }
  if (array.count() == 0) return summary;
  with_bits(detail::size_of(array.type()), [&]<class Bits>(Bits) {
    if (detail::is_floating(array.type())) {
      scan_floats<std::make_signed_t<Bits>>(array, summary);
    } else if (detail::is_signed_integer(array.type())) {
      scan_integers<std::make_signed_t<Bits>>(array, summary);
    } else {
      scan_integers<Bits>(array, summary);
    }
  });
  return summary;
}

std::size_t count_changed(const Array& before, const Array& after) {
  return with_bits(detail::size_of(before.type()), [&]<class Bits>(Bits) {
    const std::byte* const old_data = before.bytes().data();
    const std::byte* const new_data = after.bytes().data();
    const std::size_t count = std::min(before.bytes().size(), after.bytes().size()) / sizeof(Bits);
    std::size_t changed = 0;
    for (std::size_t start = 0; start < count; start += summary_run_length) {
      const std::size_t end = std::min(count, start + summary_run_length);
      std::uint32_t in_run = 0;
      for (std::size_t index = start; index < end; ++index) {
        in_run += load<Bits>(old_data, index) != load<Bits>(new_data, index) ? 1U : 0U;
      }
      changed += in_run;
    }
    return changed;
  });
}

}  // namespace cukload::job
