#include "job/values/array.hpp"

#include "job/values/typed.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <new>
#include <utility>

namespace cukload::job {
namespace {

using detail::fail;
using detail::Number;

/// Memory that is about to be written whole. Faulting it in page by page would take longer than filling it.
void* allocate_to_fill(std::size_t size) noexcept {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (size < huge_page) return std::malloc(size);
  const std::size_t whole_pages = (size + huge_page - 1) / huge_page * huge_page;
  void* const data = std::aligned_alloc(huge_page, whole_pages);
  if (data == nullptr) return nullptr;
  // Both are only advice: a kernel that lacks them is slower and no less right.
  ::madvise(data, whole_pages, MADV_HUGEPAGE);
#ifdef MADV_POPULATE_WRITE
  ::madvise(data, whole_pages, MADV_POPULATE_WRITE);
#endif
  return data;
}

/// Converts numbers up to the first that `plainly_fits` leaves in doubt, and returns how many that was.
template <class From, class To, class Fits>
std::size_t convert_while(const Array& array, Array& result, Fits plainly_fits) noexcept {
  const std::byte* const source = array.bytes().data();
  std::byte* const target = result.bytes().data();
  for (std::size_t index = 0; index < array.count(); ++index) {
    const From value = load<From>(source, index);
    if (!plainly_fits(value)) return index;
    store(target, index, static_cast<To>(value));
  }
  return array.count();
}

/// NumPy's default types are twice as wide as most kernels', so these conversions are the usual ones.
std::size_t convert_usual(const Array& array, Array& result) noexcept {
  if (array.type() == Scalar::f64 && result.type() == Scalar::f32) {
    return convert_while<double, float>(array, result, [](double value) {
      return !std::isfinite(value) || std::abs(value) <= std::numeric_limits<float>::max();
    });
  }
  if (array.type() == Scalar::i64 && result.type() == Scalar::i32) {
    return convert_while<std::int64_t, std::int32_t>(
        array, result, [](std::int64_t value) { return std::in_range<std::int32_t>(value); });
  }
  return 0;
}

}  // namespace

std::size_t count_of(const Shape& shape) noexcept {
  std::size_t count = 1;
  for (const std::size_t extent : shape) count *= extent;
  return count;
}

std::string shape_text(const Shape& shape) {
  std::vector<std::string> extents;
  extents.reserve(shape.size());
  for (const std::size_t extent : shape) extents.push_back(std::to_string(extent));
  return shape.empty() ? "1" : detail::join(extents, "x");
}

std::size_t max_array_bytes() noexcept {
  static const long pages = ::sysconf(_SC_PHYS_PAGES);
  if (pages <= 0) return std::numeric_limits<std::ptrdiff_t>::max();
  return static_cast<std::size_t>(pages) * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
}

std::size_t checked_bytes(Scalar type, const Shape& shape) {
  if (std::ranges::count(shape, 0) != 0) return 0;
  std::size_t bytes = detail::size_of(type);
  bool overflows = false;
  for (const std::size_t extent : shape) overflows = __builtin_mul_overflow(bytes, extent, &bytes) || overflows;
  if (overflows || bytes > max_array_bytes()) {
    fail(ErrorCode::bad_argument, "{} numbers of {} need {}, and this machine has {} of memory; give a smaller size",
         shape_text(shape), to_string(type), overflows ? "more than 2^64 bytes" : detail::byte_size(bytes),
         detail::byte_size(max_array_bytes()));
  }
  return bytes;
}

Array::Array(Scalar type, Shape shape, bool zeroed) : type_(type), shape_(std::move(shape)) {
  const std::size_t size = checked_bytes(type_, shape_);
  count_ = size / detail::size_of(type_);
  // An empty array still has an address, which memcpy asks for. calloc leaves fresh pages untouched.
  const std::size_t allocated = std::max<std::size_t>(size, 1);
  data_.reset(static_cast<std::byte*>(zeroed ? std::calloc(allocated, 1) : allocate_to_fill(allocated)));
  if (!data_) throw std::bad_alloc();
}

Array Array::uninitialized(Scalar type, Shape shape) { return {type, std::move(shape), false}; }

Array Array::zeros(Scalar type, Shape shape) { return {type, std::move(shape), true}; }

Array Array::from_bytes(Scalar type, std::span<const std::byte> bytes) {
  Array array = uninitialized(type, {bytes.size() / detail::size_of(type)});
  std::ranges::copy(bytes.first(array.bytes().size()), array.bytes().begin());
  return array;
}

Number Array::at(std::size_t index) const noexcept {
  Number number{.type = type_};
  const std::size_t size = detail::size_of(type_);
  std::memcpy(&number.bits, data_.get() + index * size, size);
  return number;
}

void Array::set(std::size_t index, Number number) noexcept {
  const std::size_t size = detail::size_of(type_);
  std::memcpy(data_.get() + index * size, &number.bits, size);
}

Array converted(const Array& array, Scalar to) {
  Array result = Array::uninitialized(to, array.shape());
  for (std::size_t index = convert_usual(array, result); index < array.count(); ++index) {
    const auto number = detail::convert(array.at(index), to);
    if (!number) {
      fail(ErrorCode::bad_argument, "the number at index {} doesn't fit {}: {}", index, to_string(to),
           detail::why_not_converted(array.at(index), to));
    }
    result.set(index, *number);
  }
  return result;
}

}  // namespace cukload::job
