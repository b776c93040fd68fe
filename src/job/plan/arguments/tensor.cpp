#include "job/plan/arguments/tensor.hpp"

#include "job/values/number.hpp"
#include "runtime/memory/tensor_map_rules.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::job {
namespace {

using detail::fail;

Swizzle parse_swizzle(std::string_view typed) {
  const std::string text = detail::lower_case(typed);
  if (text == "none") return Swizzle::none;
  if (text == "32" || text == "32b") return Swizzle::bytes_32;
  if (text == "64" || text == "64b") return Swizzle::bytes_64;
  if (text == "128" || text == "128b") return Swizzle::bytes_128;
  fail(ErrorCode::bad_argument, "the swizzle is 32B, 64B, 128B or none, not '{}'", typed);
}

}  // namespace

bool is_tensor_map(const ValueTarget& target) noexcept {
  return target.size == detail::tensor_map_bytes && detail::contains(target.type.name, "CUtensorMap");
}

void read_tensor(const ValueTarget& target, std::string_view text, ParsedValue& value) {
  if (target.size != detail::tensor_map_bytes) {
    fail(ErrorCode::bad_argument,
         "it has {}, and a tensor map has {}; the kernel must take a const __grid_constant__ CUtensorMap",
         detail::counted(target.size, "byte"), detail::tensor_map_bytes);
  }
  const std::vector<std::string_view> parts = detail::split(text, ':');
  const bool has_parts = (parts.size() == 2 || parts.size() == 3) && parts[0].size() > 1 && !parts[1].empty();
  if (!has_parts || !text.starts_with('@') || !std::ranges::all_of(parts[0].substr(1), detail::is_word)) {
    fail(ErrorCode::bad_argument,
         "a tensor map is written as tma:@NAME:BOX[:SWIZZLE], such as tma:@x:64x64 or tma:@x:64x32:128B");
  }
  TensorLayout layout{.swizzle = parts.size() == 3 ? parse_swizzle(parts[2]) : Swizzle::none};
  for (const std::string_view extent : detail::split(parts[1], 'x')) {
    layout.box.push_back(static_cast<std::int64_t>(parse_count(extent)));
  }
  value.tensor = std::move(layout);
  value.references.push_back({.name = std::string(parts[0].substr(1))});
  value.bytes.resize(target.size);
}

void complete_tensor(const BufferSet& buffers, const ValueTarget& target, Binding& binding) {
  if (!binding.tensor) return;
  const AddressPlace& place = binding.places.front();
  const Array& data = buffers[place.buffer].data;
  TensorLayout& layout = *binding.tensor;
  layout.type = data.type();
  // What follows a place inside a buffer has no shape but its length.
  if (place.offset == 0) layout.shape.assign(data.shape().begin(), data.shape().end());
  try {
    layout = detail::checked_layout(layout, {.address = place.offset, .bytes = data.bytes().size() - place.offset});
  } catch (const Error& error) {
    fail(error.code(), "'{}' for {}: {}", binding.text, target.name, error.what());
  }
}

}  // namespace cukload::job
