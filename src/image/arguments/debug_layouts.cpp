#include "image/arguments/debug_layouts.hpp"

#include "image/arguments/scalar.hpp"
#include "image/names/cxx_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace cukload::detail {
namespace {

using Tag = DebugEntry::Tag;

/// `__half` and similar types are structs that count as numbers.
Layout number_or_opaque(const DebugEntry& entry) {
  const Type type = describe_type(entry.name);
  const bool is_number = type.kind == TypeKind::scalar && size_of(type.scalar) == entry.byte_size;
  return {.kind = is_number ? Layout::Kind::number : Layout::Kind::opaque, .type = type, .size = entry.byte_size};
}

class LayoutReader {
public:
  explicit LayoutReader(const DebugEntries& entries) : entries_(entries) {}

  /// Reads a pointer's target only if `follows_pointer` is set. The pointers among a target's fields aren't followed,
  /// since a struct may point to itself.
  [[nodiscard]] Layout read(std::uint64_t key, bool follows_pointer) const {
    const DebugEntry& entry = at(key);
    switch (entry.tag) {
      case Tag::const_type:
      case Tag::volatile_type:
      case Tag::restrict_type: return read(entry.type, follows_pointer);
      case Tag::type_alias: return read_alias(entry, follows_pointer);
      case Tag::pointer_type:
      case Tag::reference_type: return read_pointer(key, follows_pointer);
      case Tag::array_type: return read_array(entry, follows_pointer);
      case Tag::enumeration_type: return read_enum(entry);
      case Tag::class_type:
      case Tag::structure_type:
      case Tag::union_type: return read_record(entry, follows_pointer);
      default: return number_or_opaque(entry);
    }
  }

private:
  [[nodiscard]] const DebugEntry& at(std::uint64_t key) const {
    static const DebugEntry nothing{.name = "void"};
    const auto found = entries_.find(key);
    return found == entries_.end() ? nothing : found->second;
  }

  /// A type's name as a demangler would write it.
  [[nodiscard]] std::string spelling(std::uint64_t key) const {
    const DebugEntry& entry = at(key);
    switch (entry.tag) {
      case Tag::const_type: return spelling(entry.type) + " const";
      case Tag::volatile_type:
      case Tag::restrict_type:
      case Tag::type_alias: return spelling(entry.type);
      case Tag::pointer_type:
      case Tag::reference_type: return spelling(entry.type) + '*';
      default: return entry.name.empty() ? "void" : entry.name;
    }
  }

  /// Keeps the typedef's name for texture and surface objects, whose underlying type is a plain `unsigned long long`.
  [[nodiscard]] Layout read_alias(const DebugEntry& entry, bool follows_pointer) const {
    Layout layout = read(entry.type, follows_pointer);
    for (const char* handle : {"cudaTextureObject_t", "CUtexObject", "cudaSurfaceObject_t", "CUsurfObject"}) {
      if (entry.name == handle) layout.type.name = handle;
    }
    return layout;
  }

  [[nodiscard]] bool is_pointer(std::uint64_t key) const {
    const std::string name = spelling(key);
    return name.ends_with('*') || name.ends_with("* const");
  }

  [[nodiscard]] Layout read_pointer(std::uint64_t key, bool follows_pointer) const {
    Layout layout{.kind = Layout::Kind::pointer, .type = describe_type(spelling(key)), .size = sizeof(void*)};
    const std::uint64_t target = at(key).type;
    if (follows_pointer) layout.parts.push_back(read(target, is_pointer(target)));
    return layout;
  }

  [[nodiscard]] Layout read_array(const DebugEntry& entry, bool follows_pointer) const {
    Layout layout = read(entry.type, follows_pointer);
    for (const std::uint64_t extent : entry.children | std::views::reverse) {
      const auto count = static_cast<std::size_t>(std::max<std::int64_t>(at(extent).value, 0));
      Layout array{.kind = Layout::Kind::array,
                   .type = {.kind = TypeKind::aggregate, .name = layout.type.name},
                   .size = count * layout.size,
                   .count = count};
      std::string& name = array.type.name;
      name.insert(layout.kind == Layout::Kind::array ? name.rfind('[', name.find(']')) : name.size(),
                  fmt::format("[{}]", count));
      array.parts.push_back(std::move(layout));
      layout = std::move(array);
    }
    return layout;
  }

  /// The debug information doesn't give an enum's signedness, so every enum is read as signed.
  [[nodiscard]] Layout read_enum(const DebugEntry& entry) const {
    Layout layout{.kind = Layout::Kind::number, .size = entry.byte_size};
    for (const std::uint64_t child : entry.children) {
      const DebugEntry& named = at(child);
      const std::string name = demangle(named.name).value_or(named.name);
      layout.enumerators.push_back(
          {.type = entry.name, .name = name.substr(name.rfind(':') + 1), .value = std::to_string(named.value)});
    }
    layout.type = {.kind = TypeKind::scalar, .name = entry.name, .scalar = integer_of_size(entry.byte_size, true)};
    return layout;
  }

  [[nodiscard]] Layout read_record(const DebugEntry& entry, bool follows_pointer) const {
    Layout layout = number_or_opaque(entry);
    if (layout.kind == Layout::Kind::number || entry.byte_size == 0) return layout;
    layout.kind = entry.tag == Tag::union_type ? Layout::Kind::alternatives : Layout::Kind::record;
    for (const std::uint64_t child : entry.children) {
      if (at(child).tag == Tag::member) add_member(at(child), layout, follows_pointer);
    }
    return layout;
  }

  void add_member(const DebugEntry& member, Layout& record, bool follows_pointer) const {
    Layout field = read(member.type, follows_pointer);
    if (field.size == 0 || (field.has_fields() && field.parts.empty())) return;
    const bool is_base = member.name.starts_with("__b_");
    field.name = is_base && field.has_fields() ? "" : member.name;
    field.offset = member.offset;
    if (member.bit_size != 0) {
      if (field.name.empty()) return;
      const auto end = static_cast<std::int64_t>(8 * (member.offset + member.byte_size)) - member.bit_offset;
      const std::size_t lowest = static_cast<std::size_t>(end) - member.bit_size;
      field.offset = lowest / 8;
      field.first_bit = lowest % 8;
      field.bits = member.bit_size;
    }
    if (!field.name.empty() || field.kind != Layout::Kind::record || record.kind != Layout::Kind::record) {
      record.parts.push_back(std::move(field));
      return;
    }
    for (Layout& part : field.parts) record.parts.emplace_back(std::move(part)).offset += field.offset;
  }

  const DebugEntries& entries_;
};

/// The demangled name, which lacks the hash of an unnamed namespace. That hash changes with the source's text.
std::string stable_name(std::string_view symbol) { return demangle(symbol).value_or(std::string(symbol)); }

}  // namespace

std::vector<Layout> layouts_of(const DebugEntries& entries, std::string_view symbol) {
  const LayoutReader reader(entries);
  const std::string name = stable_name(symbol);
  std::vector<Layout> layouts;
  for (const auto& [key, entry] : entries) {
    if (entry.symbol.empty() || (entry.symbol != symbol && stable_name(entry.symbol) != name)) continue;
    if (entry.tag == Tag::variable) layouts.push_back(reader.read(entry.type, true));
    for (const std::uint64_t child : entry.children) {
      const DebugEntry& param = entries.at(child);
      if (param.tag == Tag::formal_parameter) layouts.push_back(reader.read(param.type, true));
    }
    break;
  }
  return layouts;
}

}  // namespace cukload::detail
