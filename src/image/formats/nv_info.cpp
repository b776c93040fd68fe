#include "image/formats/nv_info.hpp"

#include <fmt/core.h>

namespace cukload::detail {
namespace {

enum class RecordFormat : std::uint8_t { none = 0, flag = 1, byte = 2, half_word = 3, sized = 4 };

struct RecordHeader {
  RecordFormat format;
  std::uint8_t code;
  /// The size of the value that follows a `sized` record. The other formats keep their value here.
  std::uint16_t size;
};

}  // namespace

std::vector<InfoAttribute> read_attributes(const ByteView& section) {
  std::vector<InfoAttribute> attributes;
  attributes.reserve(32);  // As many as a usual kernel has.
  for (std::uint64_t offset = 0; offset < section.size();) {
    const auto header = section.read<RecordHeader>(offset, "an attribute");
    if (header.format == RecordFormat::none || header.format > RecordFormat::sized) {
      section.damaged(offset, fmt::format("an attribute has the unknown format {}", static_cast<int>(header.format)));
    }
    const bool sized = header.format == RecordFormat::sized;
    const std::uint64_t start = offset + (sized ? sizeof header : 2);
    const std::uint64_t size = sized ? header.size : 2;
    attributes.push_back({.code = header.code, .value = section.slice(start, size, "an attribute's value")});
    offset = start + size;
  }
  return attributes;
}

}  // namespace cukload::detail
