#include "compile/link/linker.hpp"
#include "image/binary/containers.hpp"
#include "image/formats/cubin_check.hpp"
#include "image/formats/elf_file.hpp"
#include "image/formats/readers.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// Checks the offsets in the header. The format doesn't record the code's length, but nvJitLink detects truncated code.
void check_lto_ir(const ByteView& file) {
  constexpr std::uint64_t tags_field = 16;
  constexpr std::uint64_t code_field = 20;
  for (const std::uint64_t field : {tags_field, code_field}) {
    static_cast<void>(file.read<std::uint64_t>(file.read<std::uint32_t>(field, "the LTO-IR header"), "the LTO-IR"));
  }
}

ObjectFormat read_elf(const ByteView& file) {
  const ElfFile elf(file);
  if (elf.header().e_machine == EM_CUDA) {
    static_cast<void>(check_cubin(elf));
    static_cast<void>(cubin_target(elf));
    return ObjectFormat::cubin;
  }
  if (elf.header().e_type != ET_REL) {
    fail(ErrorCode::bad_image,
         "{} is a host program or shared library, whose device code is linked already; "
         "give the objects or the static library from `nvcc -dc`",
         file.file_name());
  }
  static_cast<void>(find_fatbins(file));
  return ObjectFormat::host_object;
}

bool fatbin_must_be_linked(std::string_view bytes) {
  using Kind = FatbinMember::Kind;
  const std::vector<FatbinMember> members = list_fatbin(ByteView({}, bytes)).members;
  const auto cubin = std::ranges::find(members, Kind::cubin, &FatbinMember::kind);
  if (cubin != members.end()) return is_relocatable_cubin(extract(*cubin));
  return std::ranges::count(members, Kind::lto_ir, &FatbinMember::kind) != 0;
}

}  // namespace

ObjectFormat read_object(std::string_view name, std::string& bytes) {
  const ByteView file(name, bytes);
  if (bytes.starts_with(elf_magic)) return read_elf(file);
  if (bytes.starts_with(lto_ir_magic)) {
    check_lto_ir(file);
    return ObjectFormat::lto_ir;
  }
  if (bytes.starts_with(archive_magic) || bytes.starts_with(fatbin_magic)) {
    const ObjectFormat format = bytes.starts_with(archive_magic) ? ObjectFormat::archive : ObjectFormat::fatbin;
    static_cast<void>(find_fatbins(file));
    return format;
  }
  // PTX is the only valid format left. The image reader reports any other content.
  bytes = read_image(std::string(name), bytes).bytes;
  return ObjectFormat::ptx;
}

bool must_be_linked(std::string_view bytes) {
  if (bytes.starts_with(lto_ir_magic) || bytes.starts_with(archive_magic)) return true;
  try {
    if (bytes.starts_with(elf_magic)) return read_elf_header(ByteView({}, bytes)).e_type == ET_REL;
    return bytes.starts_with(fatbin_magic) && fatbin_must_be_linked(bytes);
  } catch (const Error&) {
    return false;  // Loading it reports the damage, with the file's name.
  }
}

}  // namespace cukload::detail
