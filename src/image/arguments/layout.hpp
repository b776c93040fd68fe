#pragma once

#include <cukload/signature.hpp>

#include "support/enumerator.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace cukload::detail {

/// How the compiler lays a type out, and where it lies in the struct that has it.
struct Layout {
  enum class Kind : std::uint8_t {
    opaque,  ///< Only bytes can describe it, as for `__int128`.
    number,
    pointer,
    record,
    alternatives,  ///< A union.
    array,
  };

  Kind kind = Kind::opaque;
  Type type{};
  std::size_t size = 0;
  /// A record's or union's fields, with those of its bases and without empty ones; an array's element; or what a
  /// parameter points to.
  std::vector<Layout> parts{};
  std::size_t count = 0;  ///< An array's elements.
  std::vector<Enumerator> enumerators{};

  std::string name{};  ///< Empty for an anonymous union.
  std::size_t offset = 0;
  std::size_t bits = 0;       ///< Of a bit-field.
  std::size_t first_bit = 0;  ///< Its lowest, counted from `offset`.

  [[nodiscard]] bool has_fields() const noexcept { return kind == Kind::record || kind == Kind::alternatives; }
};

}  // namespace cukload::detail
