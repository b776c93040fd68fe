#include "image/fatbin.hpp"

#include "image/readers.hpp"
#include "support/fail.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstddef>

namespace cukload::detail {
namespace {

using Compression = FatbinMember::Compression;
using Kind = FatbinMember::Kind;

struct FileHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t members_size;
};

struct MemberHeader {
  Kind kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t compressed_size;
  std::uint32_t options_offset;
  std::uint32_t code_version;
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
    default: return Compression::unknown;
  }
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

std::string decompress_lz4(const FatbinMember& member) {
  constexpr std::uint64_t best_ratio = 255;
  const std::string_view stored = member.stored.bytes();
  if (stored.size() > LZ4_MAX_INPUT_SIZE || member.size > best_ratio * stored.size()) fail_decompression(member, "LZ4");
  std::string content(member.size, '\0');
  const auto size = static_cast<int>(content.size());
  if (LZ4_decompress_safe(stored.data(), content.data(), static_cast<int>(stored.size()), size) != size) {
    fail_decompression(member, "LZ4");
  }
  return content;
}

std::string decompress_zstd(const FatbinMember& member) {
  const std::string_view stored = member.stored.bytes();
  const std::uint64_t framed = ZSTD_getFrameContentSize(stored.data(), stored.size());
  if (framed != member.size && framed != ZSTD_CONTENTSIZE_UNKNOWN) fail_decompression(member, "zstd");
  std::string content(member.size, '\0');
  if (ZSTD_decompress(content.data(), content.size(), stored.data(), stored.size()) != content.size()) {
    fail_decompression(member, "zstd");
  }
  return content;
}

/// What a member is, if its header shows that it can't be loaded.
std::optional<std::string> unloadable_kind(const FatbinMember& member) {
  if (member.kind == Kind::lto_ir) return "LTO-IR";
  if (member.kind != Kind::ptx && member.kind != Kind::cubin) {
    return fmt::format("code of the unknown kind {}", static_cast<int>(member.kind));
  }
  if (member.compression == Compression::unknown) return "code compressed in an unknown way";
  return std::nullopt;
}

void add_member(ImageState& fatbin, std::string_view name, Kind kind, std::string content) {
  const std::string place = fmt::format("member {} of {}", fatbin.members.size() + 1, name);
  if (kind == Kind::ptx) content = decode_ptx(std::string_view(content).substr(0, content.find('\0')));
  ImageState member = kind == Kind::ptx ? read_ptx(place, content) : read_cubin(place, content);
  member.name = name;
  member.bytes = std::move(content);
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
                        .stored = members.slice(offset + header.header_size, header.padded_size, "a member")};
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
  check_limit(member.stored.file_name(), member.size);
  switch (member.compression) {
    case Compression::none: return std::string(member.stored.bytes());
    case Compression::lz4: return decompress_lz4(member);
    case Compression::zstd: return decompress_zstd(member);
    case Compression::unknown: break;
  }
  member.stored.damaged(0, "a member is compressed with neither LZ4 nor zstd");
}

ImageState read_fatbin(std::string_view name, std::string_view bytes) {
  const Fatbin fatbin = list_fatbin(ByteView(name, bytes));
  if (const std::size_t next = bytes.find_first_not_of('\0', fatbin.size);
      next != std::string_view::npos && bytes.substr(next).starts_with(fatbin_magic)) {
    fail(ErrorCode::bad_image, "{} holds several modules: a second fatbin begins at offset {}. Give one at a time",
         name, grouped(next));
  }
  std::uint64_t total = 0;
  for (const FatbinMember& member : fatbin.members) {
    if (unloadable_kind(member)) continue;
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
      needs_linking = needs_linking || member.kind == Kind::lto_ir;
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
