#pragma once

#include <cukload/signature.hpp>

#include "support/enumerator.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace cukload::detail {

/// How the compiler lays a type out, and, for a field, its place in the enclosing struct.
struct Layout {
  enum class Kind : std::uint8_t {
    opaque,  ///< A type whose value can be given only as bytes, such as `__int128`.
    number,
    pointer,
    record,
    alternatives,  ///< A union.
    array,
  };

  Kind kind = Kind::opaque;
  Type type{};
  std::size_t size = 0;
  /// For a struct or union, the fields, including those of base classes and leaving out empty fields. For an array, the
  /// element. For a pointer, the pointee, unless the pointer is a field of another pointee.
  std::vector<Layout> parts{};
  std::size_t count = 0;  ///< An array's length.
  std::vector<Enumerator> enumerators{};

  std::string name{};  ///< Empty for an anonymous union.
  std::size_t offset = 0;
  std::size_t bits = 0;       ///< A bit-field's width.
  std::size_t first_bit = 0;  ///< A bit-field's lowest bit, counted from `offset`.

  [[nodiscard]] bool has_fields() const noexcept { return kind == Kind::record || kind == Kind::alternatives; }
};

}  // namespace cukload::detail
