#pragma once

// The DWARF entries in PTX that was compiled with `-G`.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

struct DebugEntry {
  /// The DW_TAG values of the DWARF standard.
  enum class Tag : std::uint16_t {  // NOLINT(performance-enum-size): vendors have tags of two bytes.
    none = 0,
    array_type = 0x01,
    class_type = 0x02,
    enumeration_type = 0x04,
    formal_parameter = 0x05,
    member = 0x0D,
    pointer_type = 0x0F,
    reference_type = 0x10,
    structure_type = 0x13,
    type_alias = 0x16,
    union_type = 0x17,
    const_type = 0x26,
    variable = 0x34,
    volatile_type = 0x35,
    restrict_type = 0x37,
  };

  Tag tag{};
  std::string name{};
  std::string symbol{};
  std::uint64_t type = 0;  ///< The key of another entry; 0 for none.
  std::uint64_t byte_size = 0;
  std::uint64_t offset = 0;  ///< A member's offset in its struct.
  std::uint64_t bit_size = 0;
  std::int64_t bit_offset = 0;  ///< How far a bit-field's highest bit is from the top of its `byte_size` bytes.
  std::int64_t value = 0;       ///< An enumerator's value, or an array's extent.
  std::vector<std::uint64_t> children{};
};

/// The entries, keyed by their offsets in `.debug_info`.
using DebugEntries = std::map<std::uint64_t, DebugEntry>;

/// Returns no entries if the PTX has no debug information. Throws `bad_image` for a form of DWARF that isn't known.
[[nodiscard]] DebugEntries read_debug_entries(std::string_view ptx);

}  // namespace cukload::detail
