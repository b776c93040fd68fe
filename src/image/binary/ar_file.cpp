#include "image/binary/ar_file.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <ar.h>

#include <climits>
#include <optional>

namespace cukload::detail {
namespace {

constexpr std::size_t longest_name = PATH_MAX;

std::optional<std::uint64_t> decimal_field(std::string_view field) { return whole_number<std::uint64_t>(trim(field)); }

std::string_view without_slash(std::string_view name) noexcept {
  return name.ends_with('/') ? name.substr(0, name.size() - 1) : name;
}

/// GNU keeps a long name in the table of names, and BSD keeps it just before the member's content.
ArchiveMember member_with_name(const ByteView& field, const ByteView& content, std::string_view long_names) {
  const std::string_view text = trim(field.bytes());
  if (const auto size = text.starts_with("#1/") ? decimal_field(text.substr(3)) : std::nullopt) {
    const std::string_view name = content.slice(0, *size, "a member's name").bytes().substr(0, longest_name);
    return {.name = name.substr(0, name.find('\0')),
            .content = content.slice(*size, content.size() - *size, "a member of the archive")};
  }
  if (!text.starts_with('/')) return {.name = without_slash(text), .content = content};

  // In a thin archive, a colon and a place within a nested archive may follow the number.
  const auto offset = decimal_field(text.substr(1, text.find_first_of(": ") - 1));
  if (!offset || *offset >= long_names.size()) field.damaged(0, "a member's name is not in the table of names");
  const std::string_view name = long_names.substr(*offset, longest_name);
  return {.name = without_slash(name.substr(0, name.find('\n'))), .content = content};
}

}  // namespace

std::vector<ArchiveMember> list_archive(const ByteView& archive) {
  const bool is_thin = archive.bytes().starts_with(thin_archive_magic);
  std::vector<ArchiveMember> members;
  std::string_view long_names;
  for (std::uint64_t offset = archive_magic.size(); offset < archive.size();) {
    const auto header = archive.read<ar_hdr>(offset, "a member's header");
    const auto size = decimal_field({std::data(header.ar_size), sizeof header.ar_size});
    if (!size || std::string_view(std::data(header.ar_fmag), sizeof header.ar_fmag) != ARFMAG) {
      archive.damaged(offset, "a member of the archive has no valid header");
    }
    const ByteView field = archive.slice(offset, sizeof header.ar_name, "a member's name");
    const std::string_view name = trim(field.bytes());
    const bool is_table = name == "/" || name == "//" || name == "/SYM64/";
    const ByteView content =
        archive.slice(offset + sizeof header, is_thin && !is_table ? 0 : *size, "a member of the archive");
    if (name == "//") long_names = content.bytes();
    if (!is_table) members.push_back(member_with_name(field, content, long_names));
    offset += sizeof header + round_up(content.size(), 2);
  }
  return members;
}

}  // namespace cukload::detail
