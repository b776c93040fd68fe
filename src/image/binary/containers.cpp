#include "image/binary/containers.hpp"

#include "image/formats/elf_file.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstddef>

namespace cukload::detail {
namespace {

/// `nvcc -c` and the device linker write to `finished_section`, and `nvcc -dc` writes to `relocatable_section`.
constexpr std::string_view finished_section = ".nv_fatbin";
constexpr std::string_view relocatable_section = "__nv_relfatbin";

class FatbinFinder {
public:
  explicit FatbinFinder(FatbinUse use) noexcept : use_(use) {}

  std::vector<EmbeddedFatbin> find(const ByteView& file) && {
    name_ = file.file_name();
    if (file.bytes().starts_with(archive_magic)) {
      add_archive(file);
    } else if (file.bytes().starts_with(elf_magic)) {
      add_elf(file);
    } else {
      add_fatbin_sequence(file, false);
    }
    return std::move(found_);
  }

private:
  /// Returns where the fatbin ends.
  std::size_t add_fatbin(const ByteView& run, std::size_t offset, bool relocatable) {
    const ByteView rest = run.slice(offset, run.size() - offset, "a fatbin");
    Fatbin fatbin = list_fatbin(rest);
    if (!fatbin.members.empty()) {
      found_.push_back({.name = name_,
                        .object = object_,
                        .bytes = rest.slice(0, fatbin.size, "a fatbin"),
                        .members = std::move(fatbin.members),
                        .relocatable = relocatable});
    }
    return offset + fatbin.size;
  }

  /// The host linker leaves padding between fatbins.
  void add_fatbin_sequence(const ByteView& run, bool relocatable) {
    for (std::size_t offset = run.bytes().find_first_not_of('\0'); offset != std::string_view::npos;) {
      offset = run.bytes().find_first_not_of('\0', add_fatbin(run, offset, relocatable));
    }
  }

  /// Searches for fatbin headers in a program whose section table was stripped.
  void scan_for_fatbins(const ByteView& file) {
    const std::string header = std::string(fatbin_magic).append("\x01\x00\x10\x00", 4);
    for (std::size_t offset = file.bytes().find(header); offset != std::string_view::npos;) {
      offset = file.bytes().find(header,
                                 offset % alignof(std::uint64_t) == 0 ? add_fatbin(file, offset, false) : offset + 1);
    }
  }

  void add_elf(const ByteView& file) {
    const ElfFile elf(file);
    if (elf.sections().empty()) scan_for_fatbins(file);
    // A program still carries the relocatable code that its finished module was linked from.
    const bool is_linked = elf.header().e_type != ET_REL;
    const bool takes_relocatable = !is_linked || elf.find(finished_section) == nullptr;
    const bool takes_finished = use_ == FatbinUse::list || elf.find(relocatable_section) == nullptr;
    for (const ElfSection& section : elf.sections()) {
      if (takes_finished && section.name == finished_section) add_fatbin_sequence(section.content, false);
      if (takes_relocatable && section.name == relocatable_section) add_fatbin_sequence(section.content, true);
    }
  }

  void add_archive(const ByteView& archive) {
    for (const ArchiveMember& member : list_archive(archive)) {
      if (!member.content.bytes().starts_with(elf_magic)) continue;
      object_ = member.name;
      name_ = fmt::format("{}({})", archive.file_name(), one_line(member.name));
      try {
        add_elf(member.content);
      } catch (const Error& error) {
        fail(error.code(), "can't read the member {}: {}", one_line(member.name), error.what());
      }
    }
  }

  FatbinUse use_;
  std::string name_;
  std::string object_;
  std::vector<EmbeddedFatbin> found_;
};

}  // namespace

std::vector<EmbeddedFatbin> fatbins_in(const ByteView& file, FatbinUse use) { return FatbinFinder(use).find(file); }

std::vector<EmbeddedFatbin> find_fatbins(const ByteView& file) {
  std::vector<EmbeddedFatbin> found = fatbins_in(file, FatbinUse::link);
  if (found.empty()) fail(ErrorCode::bad_image, "{} holds no device code; build it with `nvcc -dc`", file.file_name());
  return found;
}

bool is_host_elf(std::string_view bytes) {
  if (!bytes.starts_with(elf_magic) || bytes.size() < sizeof(Elf64_Ehdr)) return false;
  return ByteView({}, bytes).read<std::uint16_t>(offsetof(Elf64_Ehdr, e_machine), "the ELF header") != EM_CUDA;
}

}  // namespace cukload::detail
