#include "image/arguments/debug_info.hpp"

#include "image/formats/byte_view.hpp"
#include "support/text.hpp"

#include <cstring>
#include <utility>

namespace cukload::detail {
namespace {

/// Assembles a section's bytes from its `.b8`, `.b32` and similar directives. A label's address is read as 0.
std::string section_bytes(std::string_view ptx, std::string_view name) {
  const std::size_t start = ptx.find(".section\t" + std::string(name));
  if (start == std::string_view::npos) return {};
  std::string bytes;
  for (const std::string_view line : split(ptx.substr(start, ptx.find('}', start) - start), '\n')) {
    const std::string_view data = trim(line.substr(0, line.find("//")));
    if (!data.starts_with(".b")) continue;
    const std::size_t width = leading_number<std::size_t>(data.substr(2)) / 8;
    for (const std::string_view item : split(data.substr(data.find_first_of(" \t") + 1), ',')) {
      const std::string_view digits = trim(item);
      const std::uint64_t value = digits.starts_with('-') ? -leading_number<std::uint64_t>(digits.substr(1))
                                                          : leading_number<std::uint64_t>(digits);
      for (std::size_t byte = 0; byte < width; ++byte) bytes += static_cast<char>(byte < 8 ? value >> (8 * byte) : 0);
    }
  }
  return bytes;
}

class DwarfCursor {
public:
  explicit DwarfCursor(std::string_view bytes) : view_("the debug information", bytes) {}

  [[nodiscard]] std::uint64_t position() const noexcept { return at_; }
  [[nodiscard]] bool is_at_end() const noexcept { return at_ >= view_.size(); }

  std::string_view bytes(std::uint64_t count) {
    return view_.slice(std::exchange(at_, at_ + count), count, "a value").bytes();
  }

  std::uint64_t fixed(std::size_t size) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes(size).data(), size);
    return value;
  }

  /// LEB128 has seven bits a byte, the lowest first.
  std::uint64_t leb128(bool is_signed = false) {
    std::uint64_t value = 0;
    unsigned shift = 0;
    std::uint64_t byte = 0x80;
    for (; (byte & 0x80U) != 0; shift += 7) {
      byte = fixed(1);
      if (shift < 64) value |= (byte & 0x7FU) << shift;
    }
    return is_signed && shift < 64 && (byte & 0x40U) != 0 ? value | ~std::uint64_t{0} << shift : value;
  }

  std::string_view text() {
    const std::string_view found = bytes(view_.bytes().find('\0', at_) - at_);
    ++at_;
    return found;
  }

  [[noreturn]] void damaged(std::string_view fault) const { view_.damaged(at_, fault); }

private:
  ByteView view_;
  std::uint64_t at_ = 0;
};

struct Abbreviation {
  DebugEntry::Tag tag{};
  bool has_children = false;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> attributes{};  ///< Each attribute's name and form.
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(std::string_view bytes) {
  std::map<std::uint64_t, Abbreviation> all;
  DwarfCursor cursor(bytes);
  for (std::uint64_t code = cursor.leb128(); code != 0; code = cursor.leb128()) {
    Abbreviation& one = all[code];
    one.tag = static_cast<DebugEntry::Tag>(cursor.leb128());
    one.has_children = cursor.fixed(1) != 0;
    for (std::uint64_t attribute = 1; attribute != 0;) {
      attribute = cursor.leb128();
      if (const std::uint64_t form = cursor.leb128(); attribute != 0) one.attributes.emplace_back(attribute, form);
    }
  }
  return all;
}

struct DwarfValue {
  std::uint64_t number = 0;
  std::string_view bytes{};  ///< The content of a string or a block.
};

DwarfValue read_dwarf_value(DwarfCursor& cursor, std::uint64_t form) {
  switch (form) {
    case 0x0B:                                                   // data1
    case 0x0C: return {.number = cursor.fixed(1)};               // flag
    case 0x05: return {.number = cursor.fixed(2)};               // data2
    case 0x06:                                                   // data4
    case 0x13:                                                   // ref4
    case 0x17: return {.number = cursor.fixed(4)};               // sec_offset
    case 0x01:                                                   // addr
    case 0x07:                                                   // data8
    case 0x10: return {.number = cursor.fixed(8)};               // ref_addr
    case 0x0D: return {.number = cursor.leb128(true)};           // sdata
    case 0x0F: return {.number = cursor.leb128()};               // udata
    case 0x08: return {.bytes = cursor.text()};                  // string
    case 0x0A: return {.bytes = cursor.bytes(cursor.fixed(1))};  // block1
    case 0x03: return {.bytes = cursor.bytes(cursor.fixed(2))};  // block2
    case 0x09:                                                   // block
    case 0x18: return {.bytes = cursor.bytes(cursor.leb128())};  // exprloc
    case 0x19: return {.number = 1};                             // flag_present
    default: cursor.damaged("a form of attribute that isn't known");
  }
}

void add_attribute(DebugEntry& entry, std::uint64_t name, const DwarfValue& value) {
  switch (name) {
    case 0x03: entry.name = value.bytes; break;
    case 0x0B: entry.byte_size = value.number; break;
    case 0x0C: entry.bit_offset = static_cast<std::int64_t>(value.number); break;
    case 0x0D: entry.bit_size = value.number; break;
    // const_value and count.
    case 0x1C:
    case 0x37: entry.value = static_cast<std::int64_t>(value.number); break;
    // data_member_location. As a block, it holds one opcode and then the offset.
    case 0x38: entry.offset = value.bytes.empty() ? value.number : DwarfCursor(value.bytes.substr(1)).leb128(); break;
    case 0x49: entry.type = value.number; break;
    case 0x6E:                                       // linkage_name
    case 0x2007: entry.symbol = value.bytes; break;  // MIPS_linkage_name
    default: break;
  }
}

}  // namespace

DebugEntries read_debug_entries(std::string_view ptx) {
  const std::string bytes = section_bytes(ptx, ".debug_info");
  if (bytes.empty()) return {};
  const std::map<std::uint64_t, Abbreviation> abbreviations = read_abbreviations(section_bytes(ptx, ".debug_abbrev"));
  DwarfCursor cursor(bytes);
  constexpr std::size_t header_bytes = 11;  // In DWARF 2 to 4.
  cursor.bytes(header_bytes);

  DebugEntries entries;
  std::vector<DebugEntry*> parents;
  do {
    const std::uint64_t key = cursor.position();
    const std::uint64_t code = cursor.leb128();
    if (code == 0 && !parents.empty()) {
      parents.pop_back();
      continue;
    }
    const auto abbreviation = abbreviations.find(code);
    if (abbreviation == abbreviations.end()) cursor.damaged("an entry of no known kind");
    DebugEntry& entry = entries[key] = {.tag = abbreviation->second.tag};
    for (const auto& [name, form] : abbreviation->second.attributes)
      add_attribute(entry, name, read_dwarf_value(cursor, form));
    if (!parents.empty()) parents.back()->children.push_back(key);
    if (abbreviation->second.has_children) parents.push_back(&entry);
  } while (!parents.empty() && !cursor.is_at_end());
  return entries;
}

}  // namespace cukload::detail
