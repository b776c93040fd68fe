#include "job/plan/arguments/value.hpp"

#include "image/formats/byte_view.hpp"
#include "job/plan/arguments/field_values.hpp"
#include "job/plan/arguments/special_types.hpp"
#include "job/plan/arguments/tensor.hpp"
#include "job/plan/arguments/texture.hpp"
#include "job/values/generate.hpp"
#include "job/values/number.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace cukload::job {
namespace {

using detail::contains;
using detail::counted;
using detail::fail;
using detail::Number;

bool is_address(std::string_view text) { return text == "null" || text.starts_with('@'); }

bool is_array(const ValueTarget& target) { return target.type.name.ends_with(']'); }

/// The type that was given or that the image knows. The two must agree.
Scalar agreed_type(const ValueTarget& target, Scalar given) {
  const Scalar known = target.type.scalar;
  if (given != Scalar::none && known != Scalar::none && given != known) {
    fail(ErrorCode::bad_argument, "its numbers are {}, not {}; leave the type out", to_string(known), to_string(given));
  }
  return known == Scalar::none ? given : known;
}

void append(ParsedValue& value, Number number) {
  const auto bytes = std::as_bytes(std::span(&number.bits, 1)).first(detail::size_of(number.type));
  value.bytes.insert(value.bytes.end(), bytes.begin(), bytes.end());
}

void append_address(ParsedValue& value, std::string_view text) {
  if (text != "null") {
    const std::size_t plus = text.find('+');
    const std::string_view name = text.substr(0, plus).substr(1);
    if (name.empty() || !std::ranges::all_of(name, detail::is_word)) {
      fail(ErrorCode::bad_argument, "another buffer is written as @NAME or @NAME+ELEMENTS");
    }
    const std::uint64_t elements = plus == std::string_view::npos ? 0 : parse_count(text.substr(plus + 1));
    value.references.push_back({.at = value.bytes.size(), .name = std::string(name), .elements = elements});
  }
  value.bytes.resize(value.bytes.size() + pointer_size);
}

void read_hex(const ValueTarget& target, std::string_view digits, ParsedValue& value) {
  if (digits.size() != 2 * target.size) {
    fail(ErrorCode::bad_argument, "it has {}, so it takes {} hex digits, not {}", counted(target.size, "byte"),
         2 * target.size, digits.size());
  }
  for (; !digits.empty(); digits.remove_prefix(2)) {
    std::uint8_t byte = 0;
    if (std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr != digits.data() + 2) {
      fail(ErrorCode::bad_argument, "'{}' is not two hex digits", digits.substr(0, 2));
    }
    value.bytes.push_back(std::byte{byte});
  }
}

/// The type of a bare number where the image gives no more than a size, or that it is an integer.
Scalar type_by_spelling(const ValueTarget& target, std::string_view text, ParsedValue& value) {
  const auto number = parse_number(text);
  const bool is_integer = target.type.kind == TypeKind::integer;
  Scalar type = detail::integer_of_size(target.size, !number || detail::to_double(*number) < 0);
  if (!is_integer && number && detail::is_floating(number->type)) {
    type = target.size == 4 ? Scalar::f32 : Scalar::f64;
  }
  if (detail::size_of(type) != target.size) {
    fail(ErrorCode::bad_argument,
         "it has {} of no known type; put the type before each number, as in f16:1.5 or i64:10,f32:2.5",
         counted(target.size, "byte"));
  }
  if (!is_integer) {
    value.assumptions.push_back(fmt::format("that {} is {}, as {} is written; a type such as f32: or i32: settles it",
                                            target.name, detail::is_floating(type) ? to_string(type) : "an integer",
                                            text));
  }
  return type;
}

void read_scalar(const ValueTarget& target, TypedText typed, ParsedValue& value) {
  if (is_generator(typed.value) || is_data_file(typed.value) || is_address(typed.value) || contains(typed.value, ",")) {
    fail(ErrorCode::bad_argument, "it takes one number, not a buffer or a list");
  }
  Scalar type = target.type.kind == TypeKind::scalar ? agreed_type(target, typed.type) : typed.type;
  if (type == Scalar::none) type = type_by_spelling(target, typed.value, value);
  if (target.type.kind == TypeKind::integer && detail::is_floating(type)) {
    fail(ErrorCode::bad_argument, "it is an integer, not {}", to_string(type));
  }
  if (detail::size_of(type) != target.size) {
    fail(ErrorCode::bad_argument, "it has {}, but {} has {}", counted(target.size, "byte"), to_string(type),
         detail::size_of(type));
  }
  value.number = parse_as(typed.value, type);
  append(value, *value.number);
}

ArrayRecipe read_recipe(const ValueTarget& target, TypedText typed, const std::filesystem::path& folder,
                        ParsedValue& value) {
  const bool described = target.type.kind == TypeKind::pointer || target.type.kind == TypeKind::aggregate;
  // `void*` has elements of whatever type it is given.
  const std::size_t element_size = described && target.type.element_size > 1 ? target.type.element_size : 0;
  ArrayRecipe recipe(typed.value, {described ? agreed_type(target, typed.type) : typed.type, element_size, target.name},
                     folder);
  if (recipe.converted_from() != Scalar::none) {
    value.notes.push_back(fmt::format("{} holds {}, which was converted to {} for {}", typed.value,
                                      to_string(recipe.converted_from()), to_string(recipe.type()), target.name));
  }
  return recipe;
}

void read_pointer(const ValueTarget& target, TypedText typed, const std::filesystem::path& folder, ParsedValue& value) {
  if (target.size != pointer_size) {
    fail(ErrorCode::bad_argument, "it has {}, and a pointer to a buffer has {}", counted(target.size, "byte"),
         pointer_size);
  }
  value.pointer = true;
  if (typed.value.starts_with('@') && contains(typed.value, ",@")) {
    fail(ErrorCode::bad_argument, "an array of pointers is written in brackets, as in '[@a,@b]'");
  }
  if (is_address(typed.value)) {
    if (target.type.kind == TypeKind::pointer) agreed_type(target, typed.type);
    append_address(value, typed.value);
    return;
  }
  value.buffer = read_recipe(target, typed, folder, value);
  value.bytes.resize(pointer_size);
  if (parse_number(typed.value)) {
    value.notes.push_back(fmt::format("{0} points to the one number {1}; for a buffer of some length, give {0}=zeros:N",
                                      target.name, typed.value));
  }
}

/// A global array, which holds its numbers itself.
void read_in_place(const ValueTarget& target, TypedText typed, const std::filesystem::path& folder, std::uint64_t seed,
                   ParsedValue& value) {
  ArrayRecipe recipe = read_recipe(target, typed, folder, value);
  const std::size_t size = recipe.length() * recipe.element_size();
  const std::size_t room = target.size / recipe.element_size();
  if (size > target.size || (size < target.size && !is_array(target))) {
    fail(ErrorCode::bad_argument, "it has {}, room for {}, but {} with {} were given", counted(target.size, "byte"),
         counted(room, "element"), detail::grouped(recipe.length()), counted(size, "byte"));
  }
  if (size < target.size) {
    value.notes.push_back(fmt::format("{} was given {} of its {}; the rest are zero", target.name,
                                      detail::grouped(recipe.length()), counted(room, "element")));
  }
  const Array array = std::move(recipe).make(random_key(seed, target.name));
  value.bytes.assign(array.bytes().begin(), array.bytes().end());
  value.bytes.resize(target.size);
}

void read_texture(const ValueTarget& target, TypedText typed, ParsedValue& value) {
  const Scalar known = target.type.scalar;
  if (target.size != pointer_size || target.type.kind == TypeKind::pointer ||
      (known != Scalar::none && known != Scalar::u64)) {
    fail(ErrorCode::bad_argument, "a texture is for a cudaTextureObject_t");
  }
  if (typed.type != Scalar::none) fail(ErrorCode::bad_argument, "a texture has its buffer's type; leave the type out");
  value.pointer = true;
  append_texture(value, typed.value);
}

void check_layout(const ValueTarget& target, std::size_t fields, std::size_t size) {
  if (size == target.size) return;
  if (target.type.scalar != Scalar::none) {
    fail(ErrorCode::bad_argument, "it takes {}, not {}",
         counted(target.size / detail::size_of(target.type.scalar), "number"), fields);
  }
  fail(ErrorCode::bad_argument,
       "it has {}, but {} came to {}, naturally aligned; give every field, and for a packed or padded struct "
       "hex:BYTES",
       counted(target.size, "byte"), counted(fields, "field"), size);
}

void read_fields(ValueTarget target, std::string_view text, ParsedValue& value) {
  std::vector<std::string_view> fields = detail::split(text, ',');
  if (fields.back().empty()) fields.pop_back();
  if (target.type.name == "dim3") {
    target.type.scalar = Scalar::u32;
    while (!fields.empty() && fields.size() < 3) fields.emplace_back("1");
  }
  std::size_t alignment = 1;
  Scalar type = Scalar::none;
  for (const std::string_view field : fields) {
    const TypedText typed = split_type(detail::trim(field));
    const bool texture = typed.value.starts_with(texture_prefix);
    const bool address = texture || is_address(typed.value);
    if (const Scalar stated = agreed_type(target, typed.type); stated != Scalar::none) type = stated;
    if (is_generator(typed.value) || is_data_file(typed.value)) {
      fail(ErrorCode::bad_argument,
           "it is passed by value; for a pointer field, give --buffer NAME=TYPE:VALUE and the field as @NAME");
    }
    if (address && target.type.scalar != Scalar::none) fail(ErrorCode::bad_argument, "it holds numbers, not addresses");
    if (!address && type == Scalar::none) {
      fail(ErrorCode::bad_argument,
           "the type of its field '{}' isn't known; put it first, as in i64:10,f32:2.5,@buffer", field);
    }
    const std::size_t size = address ? pointer_size : detail::size_of(type);
    alignment = std::max(alignment, size);
    value.bytes.resize(detail::round_up(value.bytes.size(), size));
    if (texture) {
      append_texture(value, typed.value);
    } else if (address) {
      append_address(value, typed.value);
    } else {
      append(value, parse_as(typed.value, type));
    }
  }
  // An empty struct still has a byte.
  const std::size_t size = std::max<std::size_t>(1, detail::round_up(value.bytes.size(), alignment));
  check_layout(target, fields.size(), size);
  value.bytes.resize(size);
}

enum class ValueForm : std::uint8_t { scalar, pointer, fields, in_place };

/// Where the image doesn't tell a parameter's kind, the way that its value is written does.
ValueForm form_by_spelling(const ValueTarget& target, std::string_view value) {
  const bool is_integer = target.type.kind == TypeKind::integer;
  if (is_generator(value) || is_data_file(value)) return target.global ? ValueForm::in_place : ValueForm::pointer;
  if (const std::size_t comma = value.find(','); comma != std::string_view::npos) {
    const bool mixed = contains(value.substr(comma), ":") || contains(value, "@") || contains(value, "null");
    if (target.size == pointer_size && !mixed && !target.global) return ValueForm::pointer;
    return is_integer ? ValueForm::scalar : ValueForm::fields;
  }
  if (value.empty() && !is_integer) return ValueForm::fields;
  // A colon is most likely a misspelt generator's, and a buffer's error says what there is.
  return is_address(value) || (contains(value, ":") && target.size == pointer_size) ? ValueForm::pointer
                                                                                    : ValueForm::scalar;
}

ValueForm form_of(const ValueTarget& target, TypedText typed) {
  const bool is_plain_list = !contains(typed.value, ":") && !contains(typed.value, "@");
  switch (target.type.kind) {
    case TypeKind::scalar: return ValueForm::scalar;
    case TypeKind::pointer: return ValueForm::pointer;
    case TypeKind::aggregate:
      if (target.global && (is_generator(typed.value) || is_data_file(typed.value))) return ValueForm::in_place;
      if (is_array(target) && target.type.scalar != Scalar::none && is_plain_list) return ValueForm::in_place;
      // An enum that is known by name alone.
      if (target.type.scalar == Scalar::none && typed.type == Scalar::none && target.type.name != "dim3" &&
          parse_number(typed.value)) {
        return ValueForm::scalar;
      }
      return ValueForm::fields;
    default: return form_by_spelling(target, typed.value);
  }
}

void read_into(ParsedValue& value, const ValueTarget& target, const std::filesystem::path& folder, std::uint64_t seed) {
  if (const std::optional<FieldTexts> fields = split_fields(target, value.text)) {
    read_field_values(target, *fields, value);
    return;
  }
  const TypedText typed = split_type(value.text);
  if (typed.value.starts_with(tensor_prefix)) {
    if (typed.type != Scalar::none)
      fail(ErrorCode::bad_argument, "a tensor map has its buffer's type; leave the type out");
    read_tensor(target, typed.value.substr(tensor_prefix.size()), value);
    return;
  }
  if (typed.value.starts_with(texture_prefix) && !contains(typed.value, ",")) {
    read_texture(target, typed, value);
    return;
  }
  if (typed.value.starts_with("hex:") && target.type.kind != TypeKind::pointer) {
    read_hex(target, typed.value.substr(4), value);
    return;
  }
  if (const auto why = why_unsupported(target); why && typed.value != "null") fail(ErrorCode::bad_argument, "{}", *why);
  if (is_texture(target) && typed.value != "0") {
    fail(ErrorCode::bad_argument, "it takes a texture, as in tex:@x with --buffer x=f32:rand:512x512, or 0 for none");
  }
  if (is_tensor_map(target))
    fail(ErrorCode::bad_argument, "it takes a tensor map, as in tma:@x:64x64 with --buffer x=f32:rand:512x512");
  switch (form_of(target, typed)) {
    case ValueForm::scalar: read_scalar(target, typed, value); break;
    case ValueForm::pointer: read_pointer(target, typed, folder, value); break;
    case ValueForm::fields: read_fields(target, value.text, value); break;
    case ValueForm::in_place: read_in_place(target, typed, folder, seed, value); break;
  }
}

}  // namespace

std::string ValueTarget::label() const {
  if (type.name.empty()) return fmt::format("{} ({})", name, counted(size, "byte"));
  return type.name.ends_with(']') ? fmt::format("{} ({})", name, type.name) : fmt::format("{} {}", type.name, name);
}

TypedText split_type(std::string_view text) noexcept {
  const std::size_t colon = text.find(':');
  const auto type = colon == std::string_view::npos ? std::nullopt : detail::parse_scalar(text.substr(0, colon));
  return type ? TypedText{*type, text.substr(colon + 1)} : TypedText{Scalar::none, text};
}

ParsedValue read_value(const ValueTarget& target, std::string_view text, const std::filesystem::path& folder,
                       std::uint64_t seed) {
  ParsedValue value{.text = std::string(text)};
  try {
    read_into(value, target, folder, seed);
  } catch (const Error& error) {
    const std::size_t cut = text.size() > 80 ? text.find(',', 60) : std::string_view::npos;
    fail(error.code(), "can't use '{}{}' for {}: {}", text.substr(0, cut), cut == std::string_view::npos ? "" : ",...",
         target.label(), error.what());
  }
  return value;
}

}  // namespace cukload::job
