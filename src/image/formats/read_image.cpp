#include "image/binary/containers.hpp"
#include "image/formats/elf_file.hpp"
#include "image/formats/fatbin.hpp"
#include "image/formats/readers.hpp"
#include "image/image_state.hpp"
#include "support/encoding.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <array>
#include <cstddef>

namespace cukload::detail {
namespace {

/// A kind of file that is mistaken for GPU code.
struct ForeignFormat {
  std::string_view magic;
  std::string_view kind;
  std::string_view advice;
};

constexpr std::string_view unpack = "unpack it first";

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {archive_magic, "a static library or archive", open_as_binary},
    {thin_archive_magic, "a thin archive", open_as_binary},
    {"MZ\x90", "a Windows program or library", "build a cubin, fatbin or PTX from its source"},
    {"\x1F\x8B", "a gzip file", unpack},
    {"PK\x03\x04", "a zip archive", unpack},
    {"\x28\xB5\x2F\xFD", "a zstd file", unpack},
    {"\xFD\x37zXZ", "an xz file", unpack},
    {lto_ir_magic, "LTO-IR", "it must be linked first, with `nvcc -dlink -dlto`"},
    {"BC\xC0\xDE", "LLVM bitcode", "compile it to PTX first"},
    {"\x93NUMPY", "a NumPy array", "give it as an argument, after the kernel's file"},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the file itself with `git lfs pull`"},
});

const ForeignFormat* find_foreign(std::string_view bytes) noexcept {
  for (const ForeignFormat& foreign : foreign_formats) {
    if (bytes.starts_with(foreign.magic)) return &foreign;
  }
  return nullptr;
}

/// Whether the bytes begin with `magic`, or are a truncated `magic` of at least two bytes.
bool begins_as(std::string_view bytes, std::string_view magic) noexcept {
  return bytes.starts_with(magic) || (bytes.size() > 1 && magic.starts_with(bytes));
}

[[noreturn]] void fail_unrecognised(std::string_view name, std::string_view bytes) {
  constexpr std::size_t sample = 16;
  if (const std::size_t nul = bytes.find('\0'); nul > sample && nul < bytes.size() && is_text(bytes.substr(0, nul))) {
    fail(ErrorCode::bad_image, "{} begins as text, but has a NUL byte on line {}, at offset {}", name,
         split(bytes.substr(0, nul), '\n').size(), nul);
  }
  std::string start;
  for (const char byte : bytes.substr(0, 8)) start += fmt::format(" {:02x}", static_cast<unsigned char>(byte));
  fail(ErrorCode::bad_image, "{} is not CUDA source, PTX, a cubin or a fatbin: at offset 0 it has the bytes{}", name,
       start);
}

/// Reads any format of image. For PTX, replaces `bytes` with the decoded text that the driver takes.
ImageState read_content(std::string_view name, std::string& bytes) {
  if (is_host_elf(bytes)) {
    fail(ErrorCode::bad_image,
         "{} is a host program, library or object, not GPU code, by the machine that its ELF header names at offset "
         "{}; {}",
         name, offsetof(Elf64_Ehdr, e_machine), open_as_binary);
  }
  if (begins_as(bytes, elf_magic)) return read_cubin(name, bytes);
  if (begins_as(bytes, fatbin_magic)) return read_fatbin(name, bytes);
  if (const ForeignFormat* foreign = find_foreign(bytes)) {
    fail(ErrorCode::bad_image, "{} is {}, by its mark at offset 0, and can't be loaded; {}", name, foreign->kind,
         foreign->advice);
  }
  if (!is_text(bytes)) fail_unrecognised(name, bytes);

  bytes = decode_ptx(bytes);
  if (trim(bytes).empty()) fail(ErrorCode::bad_image, "{} is empty; check the step that wrote it", name);
  if (!is_ptx(bytes)) {
    fail(ErrorCode::bad_image,
         "{} is text, but not PTX, which begins with .version; if it is CUDA source, compile it first", name);
  }
  return read_ptx(name, bytes);
}

}  // namespace

bool is_source(std::string_view bytes) {
  if (begins_as(bytes, elf_magic) || begins_as(bytes, fatbin_magic)) return false;
  if (find_foreign(bytes) != nullptr || !is_text(bytes)) return false;
  const std::string text = decode_text(bytes);
  return !trim(text).empty() && !is_ptx(text);
}

ImageState read_image(std::string name, std::string bytes) {
  ImageState image = read_content(name, bytes);
  image.name = std::move(name);
  image.bytes = std::move(bytes);
  return image;
}

}  // namespace cukload::detail
