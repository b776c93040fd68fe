#include "image/binary/binary_state.hpp"
#include "image/formats/elf_file.hpp"
#include "image/formats/readers.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cukload {
namespace detail {
namespace {

BinaryFormat host_format(const ByteView& file) {
  const ElfFile elf(file);
  if (elf.header().e_type == ET_REL) return BinaryFormat::host_object;
  // A position-independent program has a shared library's type, but names the loader that starts it.
  return elf.header().e_type == ET_EXEC || elf.has_segment(PT_INTERP) ? BinaryFormat::executable
                                                                      : BinaryFormat::shared_library;
}

MemberKind public_kind(FatbinMember::Kind kind) noexcept {
  switch (kind) {
    case FatbinMember::Kind::ptx: return MemberKind::ptx;
    case FatbinMember::Kind::cubin: return MemberKind::cubin;
    case FatbinMember::Kind::lto_ir: return MemberKind::lto_ir;
    default: return MemberKind::other;
  }
}

std::string target_of(const FatbinMember& member) {
  if (member.kind == FatbinMember::Kind::lto_ir) return fmt::format("lto_{}", member.architecture);
  return to_string(Target{.number = static_cast<int>(member.architecture),
                          .variant = member.variant,
                          .is_ptx = member.kind == FatbinMember::Kind::ptx});
}

bool is_bare(const BinaryState& binary) noexcept {
  return binary.format() == BinaryFormat::ptx || binary.format() == BinaryFormat::cubin;
}

/// How messages name a member. Offsets in those messages count from the start of the decompressed member.
std::string place_of(const BinaryState& binary, std::size_t member) {
  if (is_bare(binary)) return binary.name();
  const MemberInfo& info = binary.members()[member];
  return fmt::format("the {} member at offset {} of {}", info.target, grouped(info.offset),
                     binary.modules()[info.module].name);
}

/// A fatbin pads its PTX with NULs.
std::string_view without_padding(const BinaryState& binary, std::string_view ptx) noexcept {
  return is_bare(binary) ? ptx : ptx.substr(0, ptx.find('\0'));
}

}  // namespace

BinaryState::BinaryState(std::string name, FileBytes bytes) {
  const OpenedFile& own =
      files_.emplace_back(OpenedFile{.path = name, .name = std::move(name), .bytes = std::move(bytes)});
  const ByteView file(own.name, own.bytes.view());
  if (file.bytes().starts_with(thin_archive_magic)) {
    add_thin_archive(file);
  } else if (holds_modules(file.bytes()) || file.bytes().starts_with(fatbin_magic)) {
    if (file.bytes().starts_with(elf_magic)) format_ = host_format(file);
    if (file.bytes().starts_with(archive_magic)) format_ = BinaryFormat::archive;
    modules_ = fatbins_in(file, FatbinUse::list);
  } else {
    add_bare(file);
  }
  if (modules_.empty()) {
    fail(ErrorCode::bad_image, "{} holds no device code; give a file that `nvcc`, `nvcc -c` or `nvcc -dc` built",
         own.name);
  }
  describe_members();
}

void BinaryState::add_thin_archive(const ByteView& archive) {
  format_ = BinaryFormat::archive;
  const std::filesystem::path folder = std::filesystem::path(name()).parent_path();
  // A nested archive is listed once for each of its members.
  std::set<std::string_view> seen;
  for (const ArchiveMember& member : list_archive(archive)) {
    if (!seen.insert(member.name).second) continue;
    const std::filesystem::path path = folder / member.name;
    if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) {
      fail(ErrorCode::io, "{} is a thin archive that lists {}, and there is no such file; build it again", name(),
           one_line(path.native()));
    }
    FileBytes bytes = FileBytes::open(path);
    if (!is_host_elf(bytes.view()) && !bytes.view().starts_with(archive_magic)) continue;
    const OpenedFile& file =
        files_.emplace_back(OpenedFile{.path = path, .name = one_line(path.native()), .bytes = std::move(bytes)});
    for (EmbeddedFatbin& fatbin : fatbins_in(ByteView(file.name, file.bytes.view()), FatbinUse::list)) {
      if (fatbin.object.empty()) fatbin.object = member.name;
      modules_.push_back(std::move(fatbin));
    }
  }
}

void BinaryState::add_bare(const ByteView& file) {
  FatbinMember member{.size = file.size(), .stored = file};
  Target target;
  if (is_relocatable_cubin(file.bytes())) {
    target = parse_target(cubin_target(ElfFile(file)));
  } else {
    const ImageState image = read_image(name(), copy_whole(name(), file.bytes()));
    target = parse_target(image.targets.front());
    member.major_version = static_cast<std::uint16_t>(image.ptx_version / 10);
    member.minor_version = static_cast<std::uint16_t>(image.ptx_version % 10);
  }
  format_ = target.is_ptx ? BinaryFormat::ptx : BinaryFormat::cubin;
  member.kind = target.is_ptx ? FatbinMember::Kind::ptx : FatbinMember::Kind::cubin;
  member.architecture = static_cast<std::uint32_t>(target.number);
  member.variant = target.variant;
  modules_.push_back({.name = name(), .bytes = file, .members = {member}});
}

void BinaryState::describe_members() {
  for (std::size_t module = 0; module < modules_.size(); ++module) {
    const EmbeddedFatbin& fatbin = modules_[module];
    for (const FatbinMember& member : fatbin.members) {
      stored_.push_back(&member);
      members_.push_back({.module = module,
                          .origin = fatbin.object.empty() ? std::string(member.source) : fatbin.object,
                          .kind = public_kind(member.kind),
                          .target = target_of(member),
                          .version = member.major_version == 0
                                         ? std::string()
                                         : fmt::format("{}.{}", member.major_version, member.minor_version),
                          .compression = member.compression,
                          .offset = member.stored.start(),
                          .stored_bytes = member.stored.size(),
                          .bytes = member.size});
    }
  }
}

const FatbinMember& BinaryState::stored(std::size_t member) const {
  if (member < stored_.size()) return *stored_[member];
  fail(ErrorCode::bad_argument, "{} has no member {}: it has {}, counted from 0", name(), member,
       counted(stored_.size(), "member"));
}

std::vector<std::filesystem::path> BinaryState::paths() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(files_.size());
  for (const OpenedFile& file : files_) paths.emplace_back(file.path);
  return paths;
}

Binary make_binary(std::string name, FileBytes bytes) {
  return Access::make<Binary>(std::make_shared<const BinaryState>(std::move(name), std::move(bytes)));
}

bool holds_modules(std::string_view bytes) {
  if (is_host_elf(bytes) || bytes.starts_with(archive_magic) || bytes.starts_with(thin_archive_magic)) return true;
  return bytes.starts_with(fatbin_magic) && second_fatbin(bytes).has_value();
}

}  // namespace detail

std::string_view to_string(BinaryFormat format) noexcept {
  switch (format) {
    case BinaryFormat::ptx: return "ptx";
    case BinaryFormat::cubin: return "cubin";
    case BinaryFormat::fatbin: return "fatbin";
    case BinaryFormat::host_object: return "host_object";
    case BinaryFormat::archive: return "archive";
    case BinaryFormat::shared_library: return "shared_library";
    case BinaryFormat::executable: return "executable";
  }
  return "unknown";
}

std::string_view to_string(MemberKind kind) noexcept {
  switch (kind) {
    case MemberKind::ptx: return "ptx";
    case MemberKind::cubin: return "cubin";
    case MemberKind::lto_ir: return "lto_ir";
    case MemberKind::other: break;
  }
  return "other";
}

std::string_view to_string(Compression compression) noexcept {
  switch (compression) {
    case Compression::none: return "none";
    case Compression::lz4: return "lz4";
    case Compression::zstd: return "zstd";
    case Compression::other: break;
  }
  return "other";
}

Binary::Binary(std::shared_ptr<const detail::BinaryState> state) noexcept : state_(std::move(state)) {}

Binary Binary::file(const std::filesystem::path& path) {
  return detail::make_binary(path.string(), detail::FileBytes::open(path));
}

Binary Binary::bytes(std::string name, std::span<const std::byte> content) {
  return detail::make_binary(std::move(name), detail::FileBytes(std::string(detail::as_text(content))));
}

const std::string& Binary::name() const noexcept { return state_->name(); }
BinaryFormat Binary::format() const noexcept { return state_->format(); }
std::size_t Binary::module_count() const noexcept { return state_->modules().size(); }
const std::vector<MemberInfo>& Binary::members() const noexcept { return state_->members(); }

MemberContents Binary::contents(std::size_t member) const {
  const detail::FatbinMember& stored = state_->stored(member);
  const MemberInfo& info = members()[member];
  if (!detail::is_readable(stored)) return {.relocatable = info.kind == MemberKind::lto_ir};
  const detail::DecompressedMember content(stored);
  const std::string place = detail::place_of(*state_, member);
  const bool relocatable = state_->modules()[info.module].relocatable || detail::is_relocatable_cubin(content.view());
  const auto read_ptx = [&](std::string_view text) {
    return detail::is_plain_ascii(text) ? detail::read_ptx(place, text)
                                        : detail::read_ptx(place, detail::decode_ptx(text));
  };
  detail::ImageState read = info.kind == MemberKind::cubin
                                ? detail::read_cubin_contents(place, content.view(), &state_->demangle_cache())
                                : read_ptx(detail::without_padding(*state_, content.view()));
  return {.kernels = std::move(read.kernels), .globals = std::move(read.globals), .relocatable = relocatable};
}

std::vector<std::byte> Binary::extract(std::size_t member) const {
  const detail::FatbinMember& stored = state_->stored(member);
  const detail::DecompressedMember content(stored);
  const bool is_ptx = stored.kind == detail::FatbinMember::Kind::ptx;
  const auto bytes =
      std::as_bytes(std::span(is_ptx ? detail::without_padding(*state_, content.view()) : content.view()));
  return {bytes.begin(), bytes.end()};
}

Image Binary::image(std::size_t member) const {
  const detail::PhaseTimer timer(Phase::read);
  const detail::FatbinMember& stored = state_->stored(member);
  const std::string place = detail::place_of(*state_, member);
  if (const auto kind = detail::unloadable_kind(stored)) {
    detail::fail(ErrorCode::bad_image, "{} is {}, which can't be loaded as it is; choose a cubin or PTX member", place,
                 *kind);
  }
  detail::ImageState image = detail::is_bare(*state_)
                                 ? detail::read_image(place, detail::extract(stored))
                                 : detail::read_member(place, stored.kind, detail::extract(stored));
  image.name = state_->modules()[members()[member].module].name;
  detail::add_cost(image.costs, timer.stop());
  return detail::make_image(std::move(image));
}

}  // namespace cukload
