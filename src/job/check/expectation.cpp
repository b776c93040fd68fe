#include "job/check/expectation.hpp"

#include "job/plan/arguments/expand.hpp"
#include "job/plan/arguments/value.hpp"
#include "job/values/generate.hpp"
#include "job/values/number.hpp"
#include "job/values/recipe.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace cukload::job {
namespace {

using detail::fail;

/// The lengths of a shape's rows, planes and so on, leaving out the whole and any no longer than an element.
std::set<std::size_t> strides_of(const Shape& shape, std::size_t lanes) {
  std::set<std::size_t> strides;
  std::size_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    stride *= shape[axis];
    if (stride > lanes) strides.insert(stride);
  }
  strides.erase(stride);
  return strides;
}

/// A long list is named by its start.
std::string label_of(std::string_view text) {
  const std::size_t cut = is_data_file(text) ? std::string_view::npos : text.find(',', 24);
  return cut == std::string_view::npos ? std::string(text) : std::string(text.substr(0, cut)) + ",...";
}

}  // namespace

bool only_regroups(const Shape& one, const Shape& other, std::size_t lanes) {
  const std::set<std::size_t> first = strides_of(one, lanes);
  const std::set<std::size_t> second = strides_of(other, lanes);
  return std::ranges::includes(first, second) || std::ranges::includes(second, first);
}

Expectation::Expectation(CheckedArray checked, std::string_view text, const Plan& plan, const BufferSet& buffers,
                         const std::filesystem::path& folder)
    : checked_(std::move(checked)), label_(label_of(text)) {
  if (text.starts_with('@')) {
    use_buffer(text.substr(1), buffers);
    return;
  }
  ValueTarget target{.name = checked_.name};
  target.type.kind = TypeKind::pointer;
  target.type.scalar = checked_.type;
  target.type.name = to_string(checked_.type);
  const std::string plain = expanded(target, text, plan.names);
  const auto [given_type, value] = split_type(plain);
  const Scalar type = given_type != Scalar::none ? given_type : checked_.type;
  if (parse_number(value)) {
    values_ = Array::uninitialized(type, {});
    values_.set(0, parse_as(value, type));
    return;
  }
  const std::size_t lanes = checked_.element_size / detail::size_of(checked_.type);
  // A file keeps its own type: rounding it to the buffer's could hide a difference.
  const ElementType element{.type = type,
                            .size = is_generator(value) ? lanes * detail::size_of(type) : 0,
                            .name = checked_.name,
                            .converts = given_type != Scalar::none};
  ArrayRecipe recipe(value, element, folder);
  Shape shape = recipe.shape();
  if (const std::size_t each = recipe.element_size() / detail::size_of(recipe.type()); each > 1) shape.push_back(each);
  require_fit(shape);
  values_ = std::move(recipe).make(random_key(plan.seed, checked_.name));
}

void Expectation::use_buffer(std::string_view name, const BufferSet& buffers) {
  buffer_ = buffers.find(name);
  if (!buffer_) {
    const std::vector<std::string> names = buffers.names();
    fail(ErrorCode::bad_argument, "@ takes the name of a whole buffer, and this launch has {}",
         names.empty() ? "none" : detail::join(names, ", "));
  }
  const PlannedBuffer& other = buffers[*buffer_];
  require_fit(other.data.shape());
  if (!other.read_only) label_ += " before the launch";
}

void Expectation::require_fit(const Shape& shape) const {
  const std::size_t count = count_of(checked_.shape);
  if (count_of(shape) != count) {
    fail(ErrorCode::bad_argument, "{} has {}, but that value has {}; give as many, or one number for them all",
         checked_.name, detail::counted(count, "number"), detail::grouped(count_of(shape)));
  }
  const std::size_t lanes = std::max<std::size_t>(1, checked_.element_size / detail::size_of(checked_.type));
  if (only_regroups(checked_.shape, shape, lanes)) return;
  fail(ErrorCode::bad_argument,
       "{} has the shape {}, but that value has {}; give both the same shape, or one of them none", checked_.name,
       shape_text(checked_.shape), shape_text(shape));
}

Check Expectation::check(const Array& actual, const BufferSet& buffers, const Tolerances& tolerances) const {
  const Array& expected = buffer_ ? buffers[*buffer_].data : values_;
  const ToleranceRule rule = tolerances.of(checked_.name, actual.type());
  Comparison comparison = compare(actual, expected, rule);
  const auto own = std::ranges::find(buffers, checked_.name, &PlannedBuffer::name);
  const bool is_missed = own != buffers.end() && own->data.count() == actual.count() &&
                         misses_update(comparison, own->data, expected, rule);
  // A flat buffer takes its rows from a reference that has them.
  if (comparison.worst && actual.shape().size() < expected.shape().size() && actual.count() == expected.count()) {
    comparison.worst->coordinates = coordinates_of(comparison.worst->index, expected.shape());
  }
  return {.name = checked_.name, .reference = label_, .comparison = std::move(comparison), .misses_update = is_missed};
}

}  // namespace cukload::job
