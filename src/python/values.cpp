#include "python/values.hpp"

#include "image/arguments/bit_fields.hpp"
#include "python/pointer_rule.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

namespace cukload::python {
namespace {

using detail::fail;
using detail::Layout;
using detail::Number;

Number integer_number(nb::handle value) {
  int overflow = 0;
  const std::int64_t small = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow == 0) return Number::of(small);
  if (std::uint64_t large = 0; nb::try_cast(value, large)) return Number::of(large);
  const double rounded = PyLong_AsDouble(value.ptr());
  if (PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    fail(ErrorCode::bad_argument, "the integer is too large for any type");
  }
  // Rounding must not bring the number within the range of a 64-bit integer.
  return Number::of(rounded == -0x1p63 ? std::nextafter(rounded, -HUGE_VAL) : rounded);
}

/// Adds the names of a struct's fields, and those of its anonymous members.
void add_field_names(const Layout& layout, std::vector<std::string>& names) {
  for (const Layout& part : layout.parts) {
    if (part.name.empty()) {
      add_field_names(part, names);
    } else {
      names.push_back(part.name);
    }
  }
}

std::vector<std::string> field_names(const Layout& layout) {
  std::vector<std::string> names;
  add_field_names(layout, names);
  return names;
}

std::span<std::byte> bytes_of(const Layout& part, std::span<std::byte> whole) {
  return part.bits != 0 ? whole.subspan(part.offset) : whole.subspan(part.offset, part.size);
}

class ValueEncoder {
public:
  ValueEncoder(CallPlacement& placement, bool takes_strides) noexcept
      : placement_(placement), takes_strides_(takes_strides) {}

  /// ".shape[2]", for the part that is being written.
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  void write(nb::handle value, const Layout& layout, std::span<std::byte> bytes) {
    if (layout.kind == Layout::Kind::number) {
      write_number(value, layout, bytes);
    } else if (layout.kind == Layout::Kind::pointer) {
      const DeviceAddress address = PointerRule(layout, takes_strides_).address_of(value, placement_);
      std::memcpy(bytes.data(), &address, sizeof address);
    } else if (nb::isinstance<MappedArray>(value)) {
      write_tensor_map(nb::cast<const MappedArray&>(value), layout, bytes);
    } else {
      write_compound(conversion().attr("parts_of")(value, layout.kind == Layout::Kind::opaque), layout, bytes,
                     type_name_of(value));
    }
  }

private:
  void write_compound(const nb::object& parts, const Layout& layout, std::span<std::byte> bytes,
                      std::string_view given) {
    if (nb::isinstance<nb::bytes>(parts)) {
      const auto raw = nb::borrow<nb::bytes>(parts);
      if (raw.size() != layout.size)
        fail(ErrorCode::bad_argument, "it takes {}, but the {} has {}", detail::counted(layout.size, "byte"), given,
             raw.size());
      std::memcpy(bytes.data(), raw.c_str(), raw.size());
    } else if (detail::contains(layout.type.name, "CUtensorMap") && layout.kind != Layout::Kind::array) {
      fail(ErrorCode::bad_argument, "it takes the result of cukload.tensor_map, but {} was given", given);
    } else if (layout.kind == Layout::Kind::opaque) {
      fail(ErrorCode::bad_argument,
           "cukload doesn't know its type, so it can't convert the {}; pass its {} as bytes, "
           "as a ctypes value or as a NumPy scalar",
           given, detail::counted(layout.size, "byte"));
    } else if (nb::isinstance<nb::dict>(parts) && layout.has_fields()) {
      write_struct(nb::borrow<nb::dict>(parts), layout, bytes);
    } else if (nb::isinstance<nb::list>(parts) && layout.kind != Layout::Kind::alternatives) {
      write_sequence(nb::borrow<nb::list>(parts), layout, bytes);
    } else if (layout.has_fields()) {
      fail(ErrorCode::bad_argument, "it takes a dict or dataclass with the fields {}, but {} was given",
           detail::join(field_names(layout), ", "), given);
    } else {
      fail(ErrorCode::bad_argument, "it takes a list of {}, but {} was given", detail::counted(layout.count, "value"),
           given);
    }
  }

  static void write_number(nb::handle value, const Layout& layout, std::span<std::byte> bytes) {
    nb::object plain = nb::borrow(value);
    if (nb::isinstance<nb::str>(value) && !layout.enumerators.empty()) {
      const std::string name = nb::str(value).c_str();
      const auto named = std::ranges::find(layout.enumerators, name, &detail::Enumerator::name);
      if (named == layout.enumerators.end())
        fail(ErrorCode::bad_argument, "{} has no enumerator {}", layout.type.name, name);
      plain = nb::int_(nb::str(named->value.c_str()));
    }
    const Number number = number_as(plain, layout.type.scalar);
    if (layout.bits == 0) {
      std::memcpy(bytes.data(), &number.bits, std::min(bytes.size(), sizeof number.bits));
    } else if (!detail::store_bit_field(number, layout, bytes)) {
      fail(ErrorCode::bad_argument, "{} doesn't fit its {}", to_string(number), detail::counted(layout.bits, "bit"));
    }
  }

  void write_tensor_map(const MappedArray& mapped, const Layout& layout, std::span<std::byte> bytes) {
    constexpr std::size_t map_bytes = 128;
    if (layout.size != map_bytes || !(layout.type.name.empty() || detail::contains(layout.type.name, "CUtensorMap")))
      fail(ErrorCode::bad_argument, "it is no CUtensorMap, but a tensor map was given");
    if (PointerRule({}, true).address_of(mapped.array, placement_) != mapped.address)
      fail(ErrorCode::bad_argument, "the array's memory has moved since the tensor map was made; make the map again");
    std::memcpy(bytes.data(), mapped.map->native(), map_bytes);
  }

  void write_part(nb::handle value, const Layout& part, std::span<std::byte> bytes, const std::string& step) {
    path_ += step;
    write(value, part, bytes);
    path_.resize(path_.size() - step.size());
  }

  void write_sequence(const nb::list& values, const Layout& layout, std::span<std::byte> bytes) {
    const bool is_array = layout.kind == Layout::Kind::array;
    const std::size_t count = is_array ? layout.count : layout.parts.size();
    if (values.size() != count)
      fail(ErrorCode::bad_argument, "it takes {}, but {} were given", detail::counted(count, "value"), values.size());
    for (std::size_t i = 0; i < count; ++i) {
      const Layout& part = layout.parts[is_array ? 0 : i];
      write_part(values[i], part, is_array ? bytes.subspan(i * part.size, part.size) : bytes_of(part, bytes),
                 is_array ? fmt::format("[{}]", i) : '.' + part.name);
    }
  }

  void write_struct(const nb::dict& values, const Layout& layout, std::span<std::byte> bytes) {
    const std::vector<std::string> names = field_names(layout);
    for (const auto [key, value] : values) {
      if (const std::string name = nb::str(key).c_str(); std::ranges::count(names, name) == 0)
        fail(ErrorCode::bad_argument, "it has no field {}; its fields are {}", name, detail::join(names, ", "));
    }
    write_fields(values, layout, bytes);
  }

  void write_fields(const nb::dict& values, const Layout& layout, std::span<std::byte> bytes) {
    const auto has = [&](const std::string& name) { return values.contains(name.c_str()); };
    const auto is_given = [&](const Layout& part) {
      return part.name.empty() ? std::ranges::any_of(field_names(part), has) : has(part.name);
    };
    const bool is_union = layout.kind == Layout::Kind::alternatives;
    if (is_union && std::ranges::count_if(layout.parts, is_given) != 1)
      fail(ErrorCode::bad_argument, "a union takes exactly one of {}", detail::join(field_names(layout), ", "));
    for (const Layout& part : layout.parts) {
      if (is_union && !is_given(part)) continue;
      if (part.name.empty()) {
        write_fields(values, part, bytes_of(part, bytes));
      } else if (is_given(part)) {
        write_part(values[part.name.c_str()], part, bytes_of(part, bytes), '.' + part.name);
      } else {
        fail(ErrorCode::bad_argument, "it lacks a value for the field {}", part.name);
      }
    }
  }

  CallPlacement& placement_;
  bool takes_strides_;
  std::string path_;
};

nb::object python_number(Number number) {
  if (number.type == Scalar::boolean) return nb::bool_(number.bits != 0);
  if (detail::is_floating(number.type)) return nb::float_(detail::to_double(number));
  return nb::int_(nb::str(to_string(number).c_str()));
}

void decode_fields(std::span<const std::byte> bytes, const Layout& layout, nb::dict& fields) {
  for (const Layout& part : layout.parts) {
    if (part.name.empty()) {
      decode_fields(bytes.subspan(part.offset), part, fields);
    } else {
      fields[part.name.c_str()] = decode(bytes.subspan(part.offset), part);
    }
  }
}

}  // namespace

std::optional<Number> number_of(nb::handle value) {
  if (PyLong_Check(value.ptr())) return integer_number(value);
  if (PyFloat_Check(value.ptr())) return Number::of(PyFloat_AsDouble(value.ptr()));
  const nb::object plain = conversion().attr("as_number")(value);
  return plain.is_none() ? std::nullopt : number_of(plain);
}

Number number_as(nb::handle value, Scalar type) {
  const std::optional<Number> number = number_of(value);
  if (!number) {
    fail(ErrorCode::bad_argument, "it takes a number, but {} was given{}", type_name_of(value),
         nb::hasattr(value, "item") ? "; to read an array's one element, use .item()" : "");
  }
  if (const std::optional<Number> converted = detail::convert(*number, type)) return *converted;
  fail(ErrorCode::bad_argument, "{}", detail::why_not_converted(*number, type));
}

Layout plain_layout(const Type& type, std::size_t size) {
  Layout layout{.type = type, .size = size};
  if (type.kind == TypeKind::pointer) layout.kind = Layout::Kind::pointer;
  if (type.kind == TypeKind::scalar) layout.kind = Layout::Kind::number;
  if (type.kind == TypeKind::aggregate && type.scalar != Scalar::none) {
    const std::size_t element = detail::size_of(type.scalar);
    layout.kind = Layout::Kind::array;
    layout.count = size / element;
    layout.parts = {plain_layout({.kind = TypeKind::scalar, .scalar = type.scalar}, element)};
  }
  return layout;
}

void encode(nb::handle value, const Layout& layout, std::span<std::byte> bytes, CallPlacement& placement,
            bool takes_strides) {
  ValueEncoder encoder(placement, takes_strides);
  try {
    encoder.write(value, layout, bytes);
  } catch (const Error& error) {
    if (encoder.path().empty()) throw;
    fail(error.code(), "at {}: {}", encoder.path(), error.what());
  }
}

nb::object decode(std::span<const std::byte> bytes, const Layout& layout) {
  if (layout.bits != 0) return python_number(detail::load_bit_field(layout, bytes));
  if (layout.kind == Layout::Kind::number || layout.kind == Layout::Kind::pointer) {
    Number number{.type = layout.kind == Layout::Kind::number ? layout.type.scalar : Scalar::u64};
    std::memcpy(&number.bits, bytes.data(), std::min(layout.size, sizeof number.bits));
    return python_number(number);
  }
  if (layout.has_fields()) {
    nb::dict fields;
    decode_fields(bytes, layout, fields);
    return fields;
  }
  if (layout.kind == Layout::Kind::opaque) return nb::bytes(bytes.data(), layout.size);
  nb::list values;
  const Layout& element = layout.parts.front();
  for (std::size_t i = 0; i < layout.count; ++i) values.append(decode(bytes.subspan(i * element.size), element));
  return values;
}

}  // namespace cukload::python
