#include "attach/images.hpp"

#include "attach/journal.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace cukload::attach {
namespace {

template <class T>
T read_at(const char* bytes, std::uint64_t offset) noexcept {
  T value{};
  std::memcpy(static_cast<void*>(&value), bytes + offset, sizeof value);
  return value;
}

bool begins_with(const char* image, const char* magic) noexcept { return std::strncmp(image, magic, 4) == 0; }
bool is_fatbin(const char* image) noexcept { return begins_with(image, "\x50\xED\x55\xBA"); }

std::uint64_t elf_size(const char* image) noexcept {
  const auto header = read_at<Elf64_Ehdr>(image, 0);
  const auto section_at = [&](std::uint64_t index) {
    return read_at<Elf64_Shdr>(image, header.e_shoff + index * header.e_shentsize);
  };
  const std::uint64_t sections = header.e_shnum != 0 || header.e_shoff == 0 ? header.e_shnum : section_at(0).sh_size;
  // A cubin's tables follow its sections.
  return std::max(header.e_shoff + sections * header.e_shentsize,
                  header.e_phoff + std::uint64_t{header.e_phnum} * header.e_phentsize);
}

}  // namespace

const char* unwrap_image(const void* image) noexcept {
  const auto* const bytes = static_cast<const char*>(image);
  return begins_with(bytes, "\xB1\x43\x62\x46") ? read_at<const char*>(bytes, 8) : bytes;
}

std::string_view image_bytes(const char* image) noexcept {
  if (is_fatbin(image)) return {image, read_at<std::uint16_t>(image, 6) + read_at<std::uint64_t>(image, 8)};
  return {image, begins_with(image, ELFMAG) ? elf_size(image) : std::strlen(image)};
}

std::vector<std::string> image_targets(const char* image) {
  if (!is_fatbin(image))
    return begins_with(image, ELFMAG) ? std::vector<std::string>() : std::vector<std::string>{"PTX"};
  constexpr std::uint16_t cubin_kind = 2;
  constexpr std::uint32_t least_header = 32;
  std::vector<std::string> targets;
  const std::uint64_t end = image_bytes(image).size();
  for (std::uint64_t at = read_at<std::uint16_t>(image, 6); at + least_header <= end;) {
    const bool is_cubin = read_at<std::uint16_t>(image, at) == cubin_kind;
    targets.push_back((is_cubin ? "sm_" : "compute_") + std::to_string(read_at<std::uint32_t>(image, at + 28)));
    at += std::max(read_at<std::uint32_t>(image, at + 4), least_header) + read_at<std::uint64_t>(image, at + 8);
  }
  return targets;
}

std::string file_at(const void* address) {
#ifdef DLFO_EH_SEGMENT_TYPE
  // dladdr would also search the library's symbols, which takes a millisecond in one of PyTorch's.
  dl_find_object found{};
  if (::_dl_find_object(const_cast<void*>(address), &found) != 0) return {};  // NOLINT(*-const-cast)
  const std::string name = found.dlfo_link_map->l_name;
#else
  Dl_info found{};
  if (::dladdr(address, &found) == 0) return {};
  const std::string name = found.dli_fname;
#endif
  return name.empty() ? own_program_file() : name;
}

}  // namespace cukload::attach
