#include "job/plan/problem_size.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

namespace cukload::job {
namespace {

using ElementCount = std::uint64_t;

constexpr ElementCount largest = std::numeric_limits<std::int64_t>::max();
/// Assumed extents shrink to keep an assumed buffer below this many elements.
constexpr ElementCount modest_length = ElementCount{1} << 24;
/// Extents whose product is beyond this are taken not to be all of one array.
constexpr ElementCount plausible_length = ElementCount{1} << 28;

ElementCount product(std::span<const ElementCount> factors) {
  ElementCount result = 1;
  for (const ElementCount factor : factors) result = saturating_product(result, factor);
  return result;
}

ElementCount power(ElementCount base, std::size_t exponent) { return product(std::vector(exponent, base)); }

/// The largest whole number whose power is at most `value`.
ElementCount root(ElementCount value, std::size_t exponent) {
  auto side = static_cast<ElementCount>(std::pow(static_cast<double>(value), 1 / static_cast<double>(exponent))) + 1;
  while (side > 0 && power(side, exponent) > value) --side;
  return side;
}

class ProblemSizer {
public:
  ProblemSizer(std::span<const ParameterFacts> facts, int dimensions)
      : facts_(facts), dimensions_(static_cast<std::size_t>(std::clamp(dimensions, 0, 3))) {
    problem_.values.resize(facts.size());
    for (std::size_t index = 0; index < facts.size(); ++index) {
      if (is_size(facts[index].role)) sizes_.push_back(index);
      if (facts[index].shape) buffers_.push_back(&facts[index]);
    }
  }

  ProblemSize run() && {
    problem_.stride = std::max<ElementCount>(1, settle(ParameterRole::stride, 1));
    problem_.offset = settle(ParameterRole::offset, 0);
    if (sizes_.size() == 1 && facts_[sizes_.front()].role == ParameterRole::letter && !has_leading()) sizes_.clear();
    if (const auto length = evident_length()) sizes_ = {*length};
    if (sizes_.empty()) {
      measure_unbounded();
    } else if (sizes_.size() == 1 && !is_square()) {
      measure_line();
    } else {
      measure_matrix();
    }
    return std::move(problem_);
  }

private:
  [[nodiscard]] bool has_leading() const {
    return std::ranges::any_of(facts_, [](const ParameterFacts& f) {
      return f.role == ParameterRole::leading || f.role == ParameterRole::pitch;
    });
  }

  /// Finds the size parameter that equals the longest buffer's length, and so isn't just one extent of a matrix.
  [[nodiscard]] std::optional<std::size_t> evident_length() const {
    if (sizes_.size() < 2 || dimensions_ > 1) return std::nullopt;
    ElementCount longest = 0;
    for (const ParameterFacts* buffer : buffers_) longest = std::max(longest, buffer->length());
    for (const std::size_t index : sizes_) {
      const ParameterFacts& size = facts_[index];
      if (size.role == ParameterRole::length && longest > 1 && size.number == longest && !is_gemm()) return index;
    }
    // Two lengths such as n=100M and num_bins=256 are not the sides of one matrix.
    const ParameterFacts& first = facts_[sizes_.front()];
    const ParameterFacts& last = facts_[sizes_.back()];
    if (sizes_.size() == 2 && first.role == ParameterRole::length && last.role == ParameterRole::length &&
        std::max(first.number, last.number) >= default_length &&
        saturating_product(first.number.value_or(1), last.number.value_or(1)) >= plausible_length) {
      return first.number >= last.number ? sizes_.front() : sizes_.back();
    }
    return std::nullopt;
  }

  /// Whether a lone size is the side of a square or cube.
  [[nodiscard]] bool is_square() const {
    const ElementCount side = facts_[sizes_.front()].number.value_or(0);
    return (dimensions_ > 1 || has_leading()) && power(side, std::max<std::size_t>(dimensions_, 2)) <= plausible_length;
  }

  [[nodiscard]] std::optional<std::size_t> size_named(std::string_view letter) const {
    for (const std::size_t index : sizes_) {
      if (words_of(facts_[index].name) == std::vector{std::string(letter)}) return index;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_nameless() const { return !facts_[sizes_.front()].named; }

  [[nodiscard]] bool is_gemm() const {
    return sizes_.size() == 3 && size_named("m") && size_named("n") && size_named("k");
  }

  /// The buffer that bounds the problem. Beside longer ones, a single element is a result or a setting.
  [[nodiscard]] const ParameterFacts* shortest_buffer(bool skip_results) const {
    const ParameterFacts* shortest = nullptr;
    const auto rank = [=](const ParameterFacts* f) { return skip_results && f->length() == 1 ? largest : f->length(); };
    for (const ParameterFacts* buffer : buffers_) {
      if (shortest == nullptr || rank(buffer) < rank(shortest)) shortest = buffer;
    }
    return shortest;
  }

  /// Sets every parameter of one role that wasn't given, and returns the largest value among them.
  ElementCount settle(ParameterRole role, ElementCount usual) {
    ElementCount most = 0;
    for (std::size_t index = 0; index < facts_.size(); ++index) {
      if (facts_[index].role != role) continue;
      const ElementCount value = facts_[index].number.value_or(usual);
      problem_.values[index] = value;
      most = std::max(most, value);
    }
    return most;
  }

  /// The inverse of `ProblemSize::span_of`.
  ElementCount count_in(const ParameterFacts& buffer) {
    problem_.source = fmt::format("to fit {}", buffer.name);
    return (buffer.length() - std::min(buffer.length(), problem_.offset)) / problem_.stride;
  }

  void measure_unbounded() {
    const ParameterFacts* const buffer = shortest_buffer(false);
    const bool has_pointer = std::ranges::count(facts_, ParameterRole::pointer, &ParameterFacts::role) != 0;
    const ElementCount usual = has_pointer ? default_length : 1;
    const ElementCount count = buffer != nullptr ? count_in(*buffer) : usual;
    problem_.length = problem_.span_of(count);
    problem_.least = count;
    problem_.items = Dim3(count);
    if (dimensions_ < 2 || count == 0) return;
    if (buffer != nullptr && buffer->shape && buffer->shape->size() == 2 && buffer->length() == count) {
      problem_.items = Dim3(buffer->shape->back(), buffer->shape->front());
    } else {
      const ElementCount side =
          buffer == nullptr && dimensions_ == 3 ? std::min<ElementCount>(count, 64) : root(count, dimensions_);
      problem_.items = Dim3(side, side, dimensions_ == 3 ? side : 1);
    }
  }

  void measure_line() {
    const ParameterFacts& size = facts_[sizes_.front()];
    const ParameterFacts* const buffer = shortest_buffer(true);
    ElementCount count = size.size >= 4 ? default_length : ElementCount{1} << (8 * size.size - 2);
    if (size.number) {
      count = *size.number;
    } else if (buffer != nullptr) {
      count = count_in(*buffer);
    }
    problem_.kind = ProblemSize::Kind::line;
    problem_.values[sizes_.front()] = count;
    problem_.length = problem_.span_of(count);
    problem_.least = count;
    problem_.items = Dim3(count);
  }

  void offer(std::optional<std::size_t> index, ElementCount value, const ParameterFacts& buffer) {
    if (!index || problem_.values[*index]) return;
    problem_.values[*index] = value;
    const std::string source = fmt::format("to fit {}", buffer.name);
    problem_.source = is_from_shape_ && problem_.source != source ? "to fit the buffers' shapes" : source;
    is_from_shape_ = true;
  }

  [[nodiscard]] std::optional<std::size_t> size_along(Axis axis) const {
    for (const std::size_t index : sizes_) {
      if (axis_of(facts_[index].name) == axis) return index;
    }
    return std::nullopt;
  }

  /// Takes extents from buffers that were given with a shape.
  void read_shapes() {
    const auto m = size_named("m");
    const auto n = size_named("n");
    const auto k = size_named("k");
    const std::array<std::array<std::optional<std::size_t>, 2>, 3> gemm_operands{{{m, k}, {k, n}, {m, n}}};
    std::size_t pointers = 0;
    for (const ParameterFacts& fact : facts_) {
      if (fact.role != ParameterRole::pointer) continue;
      const std::size_t position = pointers++;
      const Shape shape = fact.shape.value_or(Shape{});
      std::vector<std::optional<std::size_t>> order(sizes_.begin(), sizes_.end());
      if (is_gemm() && position < 3) {
        order.assign(gemm_operands.at(position).begin(), gemm_operands.at(position).end());
      } else if (sizes_.size() == 2 && size_along(Axis::x) && size_along(Axis::y)) {
        order = {size_along(Axis::y), size_along(Axis::x)};
      }
      if (shape.size() < 2 || shape.size() != order.size()) continue;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) offer(order[axis], shape[axis], fact);
    }
  }

  /// The extents, with `missing` for those not yet known. A lone size counts once for each dimension.
  [[nodiscard]] std::vector<ElementCount> extents_with(ElementCount missing) const {
    std::vector<ElementCount> extents;
    extents.reserve(sizes_.size());
    for (const std::size_t index : sizes_) extents.push_back(problem_.values[index].value_or(missing));
    if (extents.size() == 1) extents.resize(std::max<std::size_t>(dimensions_, 2), ElementCount{extents.front()});
    return extents;
  }

  /// The most elements that the extents can index in one buffer.
  [[nodiscard]] ElementCount reach(std::vector<ElementCount> extents) const {
    std::ranges::sort(extents, std::greater{});
    for (ElementCount& extent : extents) extent = std::max<ElementCount>(extent, 1);
    return product(std::span(extents).first(is_gemm() ? 2 : extents.size()));
  }

  /// One value for all the extents that are still open.
  ElementCount missing_extent() {
    if (std::ranges::all_of(sizes_, [this](std::size_t index) { return problem_.values[index].has_value(); })) return 0;
    const ParameterFacts* const buffer = shortest_buffer(true);
    ElementCount extent = 1;
    if (buffer != nullptr) {
      const ElementCount room = count_in(*buffer);
      for (ElementCount step = ElementCount{1} << 40; step != 0; step /= 2) {
        if (reach(extents_with(extent + step)) <= room) extent += step;
      }
      return room == 0 ? 0 : extent;
    }
    constexpr std::array<ElementCount, 6> usual{256, 512, 256, 128, 32, 16};
    extent = is_gemm() ? 512 : usual.at(std::min(sizes_.size(), usual.size() - 1));
    if (sizes_.size() == 1 && dimensions_ == 3) extent = 128;
    if (std::ranges::any_of(sizes_, [this](std::size_t index) { return facts_[index].size == 1; })) extent = 16;
    while (extent > 1 && reach(extents_with(extent)) > modest_length) extent /= 2;
    return extent;
  }

  [[nodiscard]] Dim3 matrix_items(std::span<const ElementCount> extents) const {
    const auto along = [&](Axis axis) -> std::optional<ElementCount> {
      const auto index = size_along(axis);
      return index ? problem_.values[*index] : std::nullopt;
    };
    const ElementCount widest = std::ranges::max(extents);
    const bool has_axes = along(Axis::x) && along(Axis::y);
    const bool is_plane = dimensions_ > 1 || (dimensions_ == 0 && (has_axes || is_nameless()) && widest <= 1U << 15U);
    if (product(extents) == 0 && !is_gemm()) return {0};
    const ElementCount x = has_axes ? along(Axis::x).value_or(0) : widest;
    const ElementCount y = has_axes ? along(Axis::y).value_or(0) : widest;
    if (!is_plane) return {is_gemm() ? saturating_product(x, y) : std::min(product(extents), problem_.length)};
    const bool is_solid =
        extents.size() > 2 && !is_gemm() && (dimensions_ == 3 || (dimensions_ == 0 && along(Axis::z)));
    return {x, y, is_solid ? along(Axis::z).value_or(widest) : 1};
  }

  void measure_matrix() {
    for (const std::size_t index : sizes_) problem_.values[index] = facts_[index].number;
    read_shapes();
    const ElementCount missing = missing_extent();
    for (const std::size_t index : sizes_) problem_.values[index] = problem_.values[index].value_or(missing);

    std::vector<ElementCount> extents = extents_with(missing);
    problem_.kind = ProblemSize::Kind::matrix;
    problem_.row = extents.back();
    std::ranges::sort(extents, std::greater{});
    const ElementCount widest = extents.front();
    const auto x_size = is_gemm() ? std::nullopt : size_along(Axis::x);
    const ElementCount width = x_size ? problem_.values[*x_size].value_or(widest) : widest;
    ElementCount element_size = 1;
    for (const ParameterFacts& fact : facts_) {
      if (fact.role == ParameterRole::pointer) element_size = std::max(element_size, fact.size);
    }
    const ElementCount leading = std::max(settle(ParameterRole::leading, width),
                                          settle(ParameterRole::pitch, saturating_product(width, element_size)));

    ElementCount length = reach(extents);
    // Three nameless sizes as large as 4096 are a matrix product's.
    if (length > plausible_length && is_nameless())
      length = saturating_product(widest, std::max<ElementCount>(1, extents[1]));
    const ElementCount rows = length / std::max<ElementCount>(1, width);
    problem_.length = problem_.span_of(std::max(length, saturating_product(rows, leading)));
    problem_.least = product(std::span(extents).last(2));
    problem_.items = matrix_items(extents);
  }

  std::span<const ParameterFacts> facts_;
  std::size_t dimensions_;
  std::vector<std::size_t> sizes_;
  std::vector<const ParameterFacts*> buffers_;
  ProblemSize problem_;
  bool is_from_shape_ = false;
};

}  // namespace

std::uint64_t ParameterFacts::length() const noexcept { return shape ? product(*shape) : 0; }

std::uint64_t ProblemSize::span_of(std::uint64_t count) const noexcept {
  return std::min(largest, saturating_product(count, stride) + offset);
}

ProblemSize infer_problem_size(std::span<const ParameterFacts> facts, int dimensions) {
  return ProblemSizer(facts, dimensions).run();
}

bool is_size(ParameterRole role) noexcept {
  return role == ParameterRole::length || role == ParameterRole::extent || role == ParameterRole::letter;
}

std::uint64_t saturating_product(std::uint64_t left, std::uint64_t right) noexcept {
  ElementCount result = 0;
  return __builtin_mul_overflow(left, right, &result) ? largest : std::min(result, largest);
}

std::uint64_t volume(Dim3 extents) noexcept {
  return saturating_product(
      saturating_product(static_cast<ElementCount>(extents.x), static_cast<ElementCount>(extents.y)),
      static_cast<ElementCount>(extents.z));
}

}  // namespace cukload::job
