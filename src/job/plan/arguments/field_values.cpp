#include "job/plan/arguments/field_values.hpp"

#include "image/arguments/bit_fields.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>

namespace cukload::job {
namespace {

using detail::fail;
using detail::Layout;

/// Drops a TYPE that differs from the field's only in sign, as `i64` does from `size_t`.
std::string_view plain_text(const Layout& field, std::string_view text) {
  const auto [type, value] = split_type(text);
  const Scalar own = field.type.scalar;
  if (field.kind == Layout::Kind::pointer) return value == "0" ? "null" : text;
  const bool is_like =
      !detail::is_floating(type) && !detail::is_floating(own) && detail::size_of(type) == detail::size_of(own);
  return enumerator_value(field, value).value_or(is_like ? value : text);
}

/// The debug information doesn't give an enum's sign, so the value's sign decides.
ValueTarget target_of(const Field& field, const std::string& whole) {
  const Layout& layout = *field.layout;
  ValueTarget target{.name = whole + field.path, .type = layout.type, .size = layout.size};
  if (!layout.enumerators.empty())
    target.type.scalar = detail::integer_of_size(layout.size, plain_text(layout, field.text).starts_with('-'));
  return target;
}

void store_bits(const Field& field, const ValueTarget& target, const ParsedValue& value,
                std::vector<std::byte>& bytes) {
  const Layout& layout = *field.layout;
  detail::Number number{.type = target.type.scalar};
  std::memcpy(&number.bits, value.bytes.data(), std::min(value.bytes.size(), sizeof number.bits));
  if (!detail::store_bit_field(number, layout, std::span(bytes).subspan(field.offset)))
    fail(ErrorCode::bad_argument, "{} doesn't fit the {} of {}", value.text, detail::counted(layout.bits, "bit"),
         target.name);
}

}  // namespace

void read_field_values(const ValueTarget& target, const FieldTexts& fields, ParsedValue& value) {
  if (!fields.missing.empty()) {
    constexpr std::size_t most_listed = 8;
    std::vector<std::string> names;
    for (const std::string& path : std::span(fields.missing).first(std::min(most_listed, fields.missing.size())))
      names.push_back(target.name + path);
    fail(ErrorCode::bad_argument, "it lacks a value for {}{}", detail::join(names, ", "),
         names.size() < fields.missing.size() ? " and more" : "");
  }
  std::vector<std::byte> bytes(fields.whole->size);
  std::vector<BufferReference> references;
  for (const Field& field : fields.given) {
    const Layout& layout = *field.layout;
    if (layout.kind == Layout::Kind::array && field.text.empty()) {
      std::ranges::fill(std::span(bytes).subspan(field.offset, layout.size), std::byte{});
      continue;
    }
    const ValueTarget part = target_of(field, target.name);
    const ParsedValue read = read_value(part, plain_text(layout, field.text));
    if (read.buffer || read.table || read.tensor)
      fail(ErrorCode::bad_argument,
           "{} can only point to a buffer; give --buffer NAME=TYPE:VALUE, and the field as @NAME", part.name);
    if (layout.bits != 0) {
      store_bits(field, part, read, bytes);
      continue;
    }
    std::ranges::copy(read.bytes, std::span(bytes).subspan(field.offset, layout.size).begin());
    std::erase_if(references, [&](const BufferReference& old) {
      return old.at + pointer_size > field.offset && old.at < field.offset + layout.size;
    });
    for (BufferReference reference : read.references) {
      reference.at += field.offset;
      reference.field = part;
      references.push_back(std::move(reference));
    }
  }
  value.pointer = target.type.kind != TypeKind::aggregate;
  if (value.pointer) {
    value.bytes.resize(pointer_size);
    value.table = {.bytes = std::move(bytes), .layout = fields.whole, .references = std::move(references)};
  } else {
    value.bytes = std::move(bytes);
    value.references = std::move(references);
  }
}

std::optional<std::string_view> enumerator_value(const Layout& field, std::string_view text) {
  const auto found = std::ranges::find(field.enumerators, text.substr(text.rfind(':') + 1), &detail::Enumerator::name);
  return found == field.enumerators.end() ? std::nullopt : std::optional<std::string_view>(found->value);
}

}  // namespace cukload::job
