#include "compile/link/containers.hpp"

#include "image/elf_file.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <ar.h>

#include <charconv>
#include <optional>

namespace cukload::detail {
namespace {

/// `ld -r` leaves several fatbins in one section, with padding between them.
void add_fatbins(std::vector<EmbeddedFatbin>& found, const std::string& name, const ByteView& run) {
  for (std::size_t offset = run.bytes().find_first_not_of('\0'); offset != std::string_view::npos;) {
    const ByteView rest = run.slice(offset, run.size() - offset, "a fatbin");
    Fatbin fatbin = list_fatbin(rest);
    if (!fatbin.members.empty()) {
      found.push_back(
          {.name = name, .bytes = rest.slice(0, fatbin.size, "a fatbin"), .members = std::move(fatbin.members)});
    }
    offset = run.bytes().find_first_not_of('\0', offset + fatbin.size);
  }
}

void add_object(std::vector<EmbeddedFatbin>& found, const std::string& name, const ByteView& object) {
  const ElfFile elf(object);
  // `nvcc -dc` fills the first section, and `nvcc -c` the second, whose PTX can still be linked.
  const ElfSection* section = elf.find("__nv_relfatbin");
  if (section == nullptr) section = elf.find(".nv_fatbin");
  if (section != nullptr) add_fatbins(found, name, section->content);
}

std::optional<std::uint64_t> decimal(std::string_view field) {
  field = trim(field);
  std::uint64_t number = 0;
  const char* const end = field.data() + field.size();
  const auto [stop, error] = std::from_chars(field.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

/// A name ends with a slash. One too long for its field is a slash and an offset into the table of names.
std::string_view member_name(std::string_view field, std::string_view long_names) {
  constexpr std::size_t longest = 255;
  if (const auto offset = decimal(field.substr(1)); field.starts_with('/') && offset && *offset < long_names.size()) {
    field = long_names.substr(*offset, longest);
    field = field.substr(0, field.find('\n'));
  }
  field = trim(field);
  if (field.ends_with('/')) field.remove_suffix(1);
  return field;
}

void add_archive(std::vector<EmbeddedFatbin>& found, const ByteView& archive) {
  std::string_view long_names;
  for (std::uint64_t offset = archive_magic.size(); offset < archive.size();) {
    const auto header = archive.read<ar_hdr>(offset, "a member's header");
    const auto size = decimal({std::data(header.ar_size), sizeof header.ar_size});
    if (!size || std::string_view(std::data(header.ar_fmag), sizeof header.ar_fmag) != ARFMAG) {
      archive.damaged(offset, "a member of the archive has no valid header");
    }
    const ByteView member = archive.slice(offset + sizeof header, *size, "a member of the archive");
    const std::string_view field(std::data(header.ar_name), sizeof header.ar_name);
    if (trim(field) == "//") long_names = member.bytes();
    if (member.bytes().starts_with(elf_magic)) {
      add_object(found, fmt::format("{}({})", archive.file_name(), member_name(field, long_names)), member);
    }
    offset += sizeof header + round_up(*size, 2);
  }
}

}  // namespace

std::vector<EmbeddedFatbin> find_fatbins(const ByteView& file, ObjectFormat format) {
  std::vector<EmbeddedFatbin> found;
  const std::string name(file.file_name());
  switch (format) {
    case ObjectFormat::archive: add_archive(found, file); break;
    case ObjectFormat::host_object: add_object(found, name, file); break;
    default: add_fatbins(found, name, file); break;
  }
  if (found.empty()) fail(ErrorCode::bad_image, "{} holds no device code; build it with `nvcc -dc`", name);
  return found;
}

}  // namespace cukload::detail
