#include "job/plan/arguments/texture.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::job {
namespace {

using detail::fail;

void read_option(std::string_view option, TextureSampling& sampling) {
  constexpr std::array<std::string_view, 4> modes{"clamp", "border", "wrap", "mirror"};
  if (option == "vec2" || option == "vec4") {
    sampling.channels = option == "vec2" ? 2 : 4;
  } else if (option == "unit") {
    sampling.unit_range = true;
  } else if (option == "point" || option == "linear") {
    sampling.interpolates = option == "linear";
    sampling.in_array = true;
  } else if (option == "normalized" || option == "normalised") {
    sampling.normalized = sampling.in_array = true;
  } else if (const auto* mode = std::ranges::find(modes, option); mode != modes.end()) {
    sampling.addressing = static_cast<Addressing>(mode - modes.begin());
    sampling.in_array = true;
  } else {
    fail(ErrorCode::bad_argument,
         "a texture has no option '{}'; it takes point or linear; clamp, border, wrap or mirror; normalized; unit; "
         "and vec2 or vec4",
         option);
  }
}

void check_type(const TextureSampling& sampling, Scalar type) {
  const bool is_float = type == Scalar::f32 || type == Scalar::f16;
  if (!is_float && (detail::is_floating(type) || detail::size_of(type) > 4)) {
    fail(ErrorCode::bad_argument, "a texture holds f32, f16 or integers of up to 32 bits, not {}", to_string(type));
  }
  if (sampling.unit_range && (is_float || detail::size_of(type) > 2)) {
    fail(ErrorCode::bad_argument, "unit is for integers of 8 or 16 bits, not {}; leave it out", to_string(type));
  }
  if (sampling.interpolates && !is_float && !sampling.unit_range) {
    fail(ErrorCode::bad_argument, "linear can't interpolate {}; give floats, or add unit for integers of 8 or 16 bits",
         to_string(type));
  }
}

std::vector<std::size_t> texel_extents(const Shape& shape, std::size_t channels) {
  if (channels == 3 || channels > 4) fail(ErrorCode::bad_argument, "a texel has 1, 2 or 4 numbers, not {}", channels);
  std::vector<std::size_t> extents(std::max<std::size_t>(shape.size(), 1), 1);
  std::ranges::reverse_copy(shape, extents.begin());
  if (extents.front() % channels != 0) {
    fail(ErrorCode::bad_argument, "a row of {} doesn't divide into texels of {}",
         detail::counted(extents.front(), "number"), channels);
  }
  extents.front() /= channels;
  if (channels > 1 && extents.size() > 1 && extents.front() == 1) extents.erase(extents.begin());
  if (std::ranges::count(extents, 0) != 0) fail(ErrorCode::bad_argument, "it is empty");
  if (extents.size() > 3)
    fail(ErrorCode::bad_argument, "it has {} dimensions, and a texture at most 3", extents.size());
  return extents;
}

}  // namespace

bool is_texture(const ValueTarget& target) noexcept {
  return target.type.name == "cudaTextureObject_t" || target.type.name == "CUtexObject";
}

void append_texture(ParsedValue& value, std::string_view text) {
  const std::vector<std::string_view> parts = detail::split(text, ':');
  const std::string_view name = parts[1].substr(parts[1].empty() ? 0 : 1);
  if (!parts[1].starts_with('@') || name.empty() || !std::ranges::all_of(name, detail::is_word)) {
    fail(ErrorCode::bad_argument, "a texture is written as tex:@NAME[:OPTION...], with --buffer NAME=TYPE:VALUE");
  }
  TextureSampling sampling;
  for (const std::string_view option : std::span(parts).subspan(2)) read_option(detail::lower_case(option), sampling);
  if (sampling.addressing >= Addressing::wrap && !sampling.normalized) {
    fail(ErrorCode::bad_argument, "wrap and mirror work only on coordinates from 0 to 1; add :normalized");
  }
  value.references.push_back({.at = value.bytes.size(), .name = std::string(name), .texture = std::move(sampling)});
  value.bytes.resize(value.bytes.size() + pointer_size);
}

TextureSampling complete_texture(TextureSampling sampling, const ValueTarget& target, const PlannedBuffer& buffer,
                                 std::size_t offset) {
  try {
    if (offset != 0) fail(ErrorCode::bad_argument, "a texture begins where its buffer does; name the buffer itself");
    check_type(sampling, buffer.data.type());
    if (sampling.channels == 0) sampling.channels = buffer.element_size / detail::size_of(buffer.data.type());
    sampling.extents = texel_extents(buffer.data.shape(), sampling.channels);
  } catch (const Error& error) {
    fail(error.code(), "can't make a texture of {} for {}: {}", buffer.name, target.label(), error.what());
  }
  sampling.in_array = sampling.in_array || sampling.extents.size() > 1;
  return sampling;
}

}  // namespace cukload::job
