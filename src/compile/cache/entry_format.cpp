#include "compile/cache/entry_format.hpp"

#include "support/hash.hpp"
#include "support/serialise.hpp"

#include <unistd.h>

#include <cerrno>
#include <tuple>
#include <utility>

namespace cukload::detail {
namespace {

/// Every version of the format begins with these bytes, followed by its version number.
constexpr std::string_view magic = "cukload\n";
constexpr std::uint32_t format_version = 1;

struct SectionHeader {
  std::uint64_t bytes = 0;
  std::string checksum{};

  static auto fields(auto& self) { return std::tie(self.bytes, self.checksum); }
};

constexpr std::size_t section_bytes = 8 + 8 + 64;
constexpr std::size_t header_bytes = magic.size() + sizeof format_version + 2 * section_bytes;

SectionHeader describe(std::string_view bytes) { return {.bytes = bytes.size(), .checksum = sha256(bytes)}; }

std::optional<std::string> read_section(const Descriptor& file, std::uint64_t offset, const SectionHeader& section) {
  auto bytes = read_at(file, offset, section.bytes);
  if (bytes && sha256(*bytes) != section.checksum) return std::nullopt;
  return bytes;
}

}  // namespace

std::string key_digest(const CacheKey& key) { return sha256(pack(key.facts)); }

std::string entry_prefix(const CacheKey& key, std::string_view payload) {
  const std::string packed_key = pack(key.subject) + pack(key.facts);
  std::string prefix(magic);
  pack_into(prefix, format_version);
  pack_into(prefix, describe(packed_key));
  pack_into(prefix, describe(payload));
  return prefix + packed_key;
}

std::optional<std::string> read_at(const Descriptor& file, std::uint64_t offset, std::uint64_t count) {
  std::string bytes(count, '\0');
  for (std::size_t filled = 0; filled < count;) {
    const ssize_t got = ::pread(file.get(), bytes.data() + filled, count - filled, static_cast<off_t>(offset + filled));
    if (got == 0 || (got < 0 && errno != EINTR)) return std::nullopt;
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return bytes;
}

StoredEntry read_entry(const OpenedFile& file, std::uint64_t limit, EntryPart part) {
  using enum StoredEntry::State;
  const auto size = static_cast<std::uint64_t>(file.status.st_size);
  if (size > limit) return {.state = oversized};
  const auto header = read_at(file.descriptor, 0, header_bytes);
  if (size < header_bytes || !header || !header->starts_with(magic)) return {.state = damaged};

  std::string_view rest = std::string_view(*header).substr(magic.size());
  std::uint32_t version = 0;
  if (!unpack_from(rest, version) || version != format_version) return {.state = other_version};
  SectionHeader key;
  SectionHeader payload;
  if (!unpack_from(rest, key) || !unpack(rest, payload)) return {.state = damaged};
  const std::uint64_t body = size - header_bytes;
  if (key.bytes > body || payload.bytes != body - key.bytes) return {.state = damaged};

  StoredEntry entry{.state = sound};
  const auto packed_key = read_section(file.descriptor, header_bytes, key);
  if (!packed_key) return {.state = damaged};
  rest = *packed_key;
  if (!unpack_from(rest, entry.key.subject) || !unpack(rest, entry.key.facts)) return {.state = damaged};
  if (part == EntryPart::key) return entry;

  auto content = read_section(file.descriptor, header_bytes + key.bytes, payload);
  if (!content) return {.state = damaged};
  entry.payload = std::move(*content);
  return entry;
}

}  // namespace cukload::detail
