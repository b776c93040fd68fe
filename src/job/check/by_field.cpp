#include "job/check/by_field.hpp"

#include <vector>

namespace cukload::job {
namespace {

using detail::Layout;

struct Column {
  Scalar type = Scalar::u8;
  std::vector<std::byte> bytes{};
};

void collect(const Layout& layout, const std::string& path, std::span<const std::byte> bytes,
             std::map<std::string, Column>& columns) {
  if (layout.kind == Layout::Kind::record) {
    for (const Layout& field : layout.parts)
      collect(field, path + '.' + field.name, bytes.subspan(field.offset), columns);
  } else if (layout.kind == Layout::Kind::array) {
    const Layout& element = layout.parts.front();
    for (std::size_t index = 0; index < layout.count; ++index)
      collect(element, path, bytes.subspan(index * element.size), columns);
  } else if (layout.kind != Layout::Kind::pointer) {
    Column& column = columns[path];
    if (layout.kind == Layout::Kind::number && layout.bits == 0) column.type = layout.type.scalar;
    const auto own = bytes.first(layout.bits == 0 ? layout.size : (layout.first_bit + layout.bits + 7) / 8);
    column.bytes.insert(column.bytes.end(), own.begin(), own.end());
  }
}

}  // namespace

std::map<std::string, Array> numbers_by_field(const Layout& layout, std::span<const std::byte> bytes) {
  std::map<std::string, Column> columns;
  collect(layout, "", bytes, columns);
  std::map<std::string, Array> fields;
  for (const auto& [path, column] : columns) fields[path] = Array::from_bytes(column.type, column.bytes);
  return fields;
}

}  // namespace cukload::job
