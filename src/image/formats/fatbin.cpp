#include "image/formats/fatbin.hpp"

#include "image/formats/elf_file.hpp"
#include "image/formats/readers.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <lz4.h>
#include <sys/mman.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstddef>

namespace cukload::detail {
namespace {

struct FileHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t members_size;
};

struct MemberHeader {
  FatbinMember::Kind kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t compressed_size;
  std::uint32_t options_offset;
  std::uint16_t minor_version;
  std::uint16_t major_version;
  std::uint32_t architecture;
  std::uint32_t name_offset;
  std::uint32_t name_size;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t decompressed_size;
};
static_assert(sizeof(FileHeader) == 16 && sizeof(MemberHeader) == 64);

Compression compression_of(const MemberHeader& header) noexcept {
  switch (header.flags & 0xF000U) {
    case 0: return Compression::none;
    case 0x2000: return Compression::lz4;
    case 0x8000: return Compression::zstd;
    default: return Compression::other;
  }
}

Target::Variant variant_of(const MemberHeader& header) noexcept {
  if ((header.flags & 0x100000U) != 0) return Target::Variant::specific;
  return (header.flags & 0x200000U) != 0 ? Target::Variant::family : Target::Variant::plain;
}

/// The name of a member's source file. The driver ignores the name, so a name outside the header is dropped without an
/// error.
std::string_view source_of(const MemberHeader& header, std::string_view whole_header) noexcept {
  if (!lies_within(header.name_offset, header.name_size, whole_header.size())) return {};
  const std::string_view name = whole_header.substr(header.name_offset, header.name_size);
  return trim(name.substr(0, name.find('\0')));
}

void check_limit(std::string_view name, std::uint64_t size) {
  if (size <= max_input_bytes) return;
  fail(ErrorCode::limit_exceeded, "{} declares {} of code, and the limit is {}; build it for fewer targets", name,
       byte_size(size), byte_size(max_input_bytes));
}

[[noreturn]] void fail_decompression(const FatbinMember& member, std::string_view method) {
  member.stored.damaged(
      0, fmt::format("a member's {} data doesn't decompress to the {} declared", method, counted(member.size, "byte")));
}

/// Refuses a size that is past the limit, or that the stored bytes can't decompress to, before anything is allocated.
void check_size(const FatbinMember& member) {
  if (member.size > max_input_bytes) {
    check_limit(fmt::format("the member at offset {} of {}", grouped(member.stored.start()), member.stored.file_name()),
                member.size);
  }
  constexpr std::uint64_t best_lz4_ratio = 255;
  constexpr std::uint64_t best_zstd_ratio = 32768;
  const std::string_view stored = member.stored.bytes();
  if (member.compression == Compression::lz4) {
    if (stored.size() > LZ4_MAX_INPUT_SIZE || member.size > best_lz4_ratio * stored.size()) {
      fail_decompression(member, "LZ4");
    }
  } else if (member.compression == Compression::zstd) {
    const std::uint64_t framed = ZSTD_getFrameContentSize(stored.data(), stored.size());
    if ((framed != member.size && framed != ZSTD_CONTENTSIZE_UNKNOWN) ||
        member.size > best_zstd_ratio * stored.size()) {
      fail_decompression(member, "zstd");
    }
  } else if (member.compression == Compression::other) {
    member.stored.damaged(0, "a member is compressed with neither LZ4 nor zstd");
  }
}

/// `content` has room for the member's declared size.
void decompress(const FatbinMember& member, char* content) {
  const std::string_view stored = member.stored.bytes();
  if (member.compression == Compression::lz4) {
    const auto size = static_cast<int>(member.size);
    if (LZ4_decompress_safe(stored.data(), content, static_cast<int>(stored.size()), size) != size) {
      fail_decompression(member, "LZ4");
    }
  } else if (ZSTD_decompress(content, member.size, stored.data(), stored.size()) != member.size) {
    fail_decompression(member, "zstd");
  }
}

void add_member(ImageState& fatbin, std::string_view name, FatbinMember::Kind kind, std::string content) {
  const std::string place = fmt::format("member {} of {}", fatbin.members.size() + 1, name);
  ImageState member = read_member(place, kind, std::move(content));
  member.name = name;
  fatbin.targets.push_back(member.targets.front());
  fatbin.kernels.insert(fatbin.kernels.end(), member.kernels.begin(), member.kernels.end());
  fatbin.globals.insert(fatbin.globals.end(), member.globals.begin(), member.globals.end());
  fatbin.members.push_back(make_image(std::move(member)));
}

[[noreturn]] void fail_nothing_loadable(std::string_view name, std::vector<std::string> skipped, bool needs_linking) {
  if (skipped.empty()) fail(ErrorCode::bad_image, "{} is a fatbin with no members; build it again", name);
  constexpr std::size_t most_named = 16;
  if (skipped.size() > most_named) {
    skipped[most_named - 1] = fmt::format("and {} more", grouped(skipped.size() - most_named + 1));
    skipped.resize(most_named);
  }
  fail(ErrorCode::bad_image, "{} holds no cubin or PTX that can be loaded, only {}; {}", name, join(skipped, ", "),
       needs_linking ? "it must be linked first, with `nvcc -dlink`" : "build it again with `nvcc -fatbin`");
}

}  // namespace

Fatbin list_fatbin(const ByteView& bytes) {
  const auto file = bytes.read<FileHeader>(0, "the fatbin header");
  if (!bytes.bytes().starts_with(fatbin_magic) || file.header_size < sizeof file) {
    bytes.damaged(0, "the fatbin header has the wrong magic number or size");
  }
  const ByteView members = bytes.slice(file.header_size, file.members_size, "the fatbin's list of members");

  Fatbin fatbin{.size = file.header_size + file.members_size};
  for (std::uint64_t offset = 0; offset < members.size();) {
    const auto header = members.read<MemberHeader>(offset, "a member's header");
    if (header.header_size < sizeof header) {
      members.damaged(offset, fmt::format("a member's header gives itself {}", counted(header.header_size, "byte")));
    }
    FatbinMember member{.kind = header.kind,
                        .compression = compression_of(header),
                        .architecture = header.architecture,
                        .size = header.padded_size,
                        .stored = members.slice(offset + header.header_size, header.padded_size, "a member"),
                        .variant = variant_of(header),
                        .major_version = header.major_version,
                        .minor_version = header.minor_version,
                        .source = source_of(header, members.bytes().substr(offset, header.header_size))};
    if (member.compression != Compression::none) {
      member.size = header.decompressed_size;
      member.stored = member.stored.slice(0, header.compressed_size, "a member's compressed data");
    }
    fatbin.members.push_back(member);
    offset += header.header_size + header.padded_size;
  }
  return fatbin;
}

std::string extract(const FatbinMember& member) {
  check_size(member);
  if (member.compression == Compression::none) return std::string(member.stored.bytes());
  std::string content(member.size, '\0');
  decompress(member, content.data());
  return content;
}

namespace {

/// Large blocks come from mmap, because malloc keeps freed large blocks in every thread that used one.
std::shared_ptr<char> scratch_memory(std::size_t bytes) {
  constexpr std::size_t large = std::size_t{8} << 20U;
  if (bytes < large)
    return {static_cast<char*>(::operator new(bytes)), [](char* memory) { ::operator delete(memory); }};
  void* const pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  ::madvise(pages, bytes, MADV_HUGEPAGE);
  return {static_cast<char*>(pages), [bytes](char* memory) { ::munmap(memory, bytes); }};
}

}  // namespace

DecompressedMember::DecompressedMember(const FatbinMember& member) : view_(member.stored.bytes()) {
  check_size(member);
  if (member.compression == Compression::none) return;
  buffer_ = scratch_memory(member.size);
  decompress(member, buffer_.get());
  view_ = {buffer_.get(), member.size};
}

std::optional<std::string> unloadable_kind(const FatbinMember& member) {
  if (member.kind == FatbinMember::Kind::lto_ir) return "LTO-IR";
  if (member.kind != FatbinMember::Kind::ptx && member.kind != FatbinMember::Kind::cubin) {
    return fmt::format("code of the unknown kind {}", static_cast<int>(member.kind));
  }
  if (member.compression == Compression::other) return "code compressed in an unknown way";
  return std::nullopt;
}

ImageState read_member(std::string_view place, FatbinMember::Kind kind, std::string content) {
  if (kind == FatbinMember::Kind::ptx) content = decode_ptx(std::string_view(content).substr(0, content.find('\0')));
  ImageState member = kind == FatbinMember::Kind::ptx ? read_ptx(place, content) : read_cubin(place, content);
  member.bytes = std::move(content);
  return member;
}

std::string fatbin_of(const ByteView& cubin, int architecture) {
  const auto padded = [](std::string bytes) { return bytes.append((8 - bytes.size() % 8) % 8, '\0'); };
  const auto bytes_of = [](const auto& record) {
    return std::string(reinterpret_cast<const char*>(&record), sizeof record);
  };
  // As nvcc writes it, the header ends with an empty string and a copy of the section that says where the code runs.
  const ElfFile elf(cubin);
  const ElfSection* const section = elf.find(".nv.compat");
  const std::string_view compatibility = section != nullptr ? section->content.bytes() : "";
  const std::array<std::uint32_t, 2> place{sizeof(MemberHeader) + 8, static_cast<std::uint32_t>(compatibility.size())};
  const std::string more = padded(bytes_of(place) + '\0' + std::string(compatibility));
  const std::string code = padded(std::string(cubin.bytes()));

  constexpr std::uint64_t for_64_bit_linux = 0x11;
  constexpr std::uint64_t has_compatibility = 0x100'0000;
  MemberHeader member{};
  member.kind = FatbinMember::Kind::cubin;
  member.version = 0x101;
  member.header_size = static_cast<std::uint32_t>(sizeof member + more.size());
  member.padded_size = code.size();
  member.options_offset = sizeof member;
  member.architecture = static_cast<std::uint32_t>(architecture);
  member.flags = for_64_bit_linux | (section != nullptr ? has_compatibility : 0);
  const FileHeader file{.magic = 0xBA55ED50,
                        .version = 1,
                        .header_size = sizeof(FileHeader),
                        .members_size = member.header_size + code.size()};
  return bytes_of(file) + bytes_of(member) + more + code;
}

std::optional<std::size_t> second_fatbin(std::string_view bytes) {
  if (bytes.size() < sizeof(FileHeader)) return std::nullopt;
  const auto file = ByteView({}, bytes).read<FileHeader>(0, "the fatbin header");
  if (!lies_within(file.header_size, file.members_size, bytes.size())) return std::nullopt;
  const std::size_t next = bytes.find_first_not_of('\0', file.header_size + file.members_size);
  if (next == std::string_view::npos || !bytes.substr(next).starts_with(fatbin_magic)) return std::nullopt;
  return next;
}

ImageState read_fatbin(std::string_view name, std::string_view bytes) {
  const Fatbin fatbin = list_fatbin(ByteView(name, bytes));
  if (const auto next = second_fatbin(bytes)) {
    fail(ErrorCode::bad_image, "{} holds several modules: a second fatbin begins at offset {}; {}", name,
         grouped(*next), open_as_binary);
  }
  std::uint64_t total = 0;
  for (const FatbinMember& member : fatbin.members) {
    if (!is_readable(member)) continue;
    check_limit(name, member.size);
    total += member.size;
  }
  check_limit(name, total);

  ImageState image{.format = ImageFormat::fatbin};
  std::vector<std::string> skipped;
  bool needs_linking = false;
  for (const FatbinMember& member : fatbin.members) {
    if (const auto kind = unloadable_kind(member)) {
      skipped.push_back(fmt::format("{} for sm_{}", *kind, member.architecture));
      needs_linking = needs_linking || member.kind == FatbinMember::Kind::lto_ir;
    } else if (std::string content = extract(member); is_relocatable_cubin(content)) {
      skipped.push_back(fmt::format("relocatable code for sm_{}", member.architecture));
      needs_linking = true;
    } else {
      add_member(image, name, member.kind, std::move(content));
    }
  }
  if (image.members.empty()) fail_nothing_loadable(name, std::move(skipped), needs_linking);
  return image;
}

}  // namespace cukload::detail
