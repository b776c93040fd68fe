#include "image/formats/elf_file.hpp"
#include "image/images.hpp"

#include <cstddef>

namespace cukload::test {
namespace {

/// Where a section's header and its content lie in a cubin.
struct Place {
  std::size_t header = 0;
  std::size_t content = 0;
  std::size_t size = 0;
};

Place place_of(std::string_view cubin, std::string_view name) {
  const detail::ElfFile elf(detail::ByteView("cubin", cubin));
  const detail::ElfSection* section = elf.find(name);
  REQUIRE(section != nullptr);
  const auto index = static_cast<std::size_t>(section - elf.sections().data());
  return {elf.header().e_shoff + index * sizeof(Elf64_Shdr), section->header.sh_offset, section->header.sh_size};
}

void check_kernels(const Image& image) {
  CHECK(image.kernels().size() == 11);
  CHECK(layout(image.kernel("width")) == "0+1 16+16 32+8 40+2");
  CHECK(layout(image.kernel("huge")) == "0+1 4+8000 8008+8");
  CHECK(image.kernel("typed").signature() == "typed(const float*, float4*, uchar3, bool, double, long)");
  CHECK(image.kernel("typed").params[2].type == Type{TypeKind::aggregate, "uchar3", Scalar::u8, 3});
  CHECK(image.kernel("pack<int,float*>").signature() == "pack<int, float*>(int, float*)");
  CHECK(image.kernel("pack<>").params.empty());
  CHECK(image.kernel("apply").signature() == "apply(int (*)(int, float), int*)");
  CHECK(image.kernel("bounded").max_threads == 128);
  CHECK(image.kernel("tiled").max_threads == 0);
  CHECK(image.kernel("tiled").shared_bytes == 1024);
  CHECK(image.kernel("pooled").shared_bytes == 0);
  CHECK(image.kernel("stacked").local_bytes >= 256);
  CHECK(image.kernel("tiled").local_bytes == 0);
  CHECK(image.kernel("clustered").required_cluster == Dim3(2));
  CHECK_FALSE(image.kernel("tiled").required_cluster.given());
}

void check_globals(const Image& image) {
  CHECK(image.globals().size() == 6);
  CHECK(image.global("counter").space == MemorySpace::device);
  CHECK(image.global("table").size == 32);
  CHECK(image.global("step").space == MemorySpace::constant);
  CHECK(image.global("shared_total").space == MemorySpace::managed);
  CHECK(image.global("file_counter").size == 4);
  CHECK(image.global("origin").name == "geo::origin");
  CHECK(image.global("geo::origin").size == 24);
}

}  // namespace

TEST_CASE("a cubin gives each kernel's parameters and resources, and the globals") {
  const Image image = built_image("facts.cubin");
  CHECK(image.format() == ImageFormat::cubin);
  CHECK(image.targets() == Strings{"sm_90a"});
  CHECK(image.kernel("tiled").arch == "sm_90a");
  CHECK(image.kernel("stacked").registers > image.kernel("pack<>").registers);
  CHECK(image.kernel("pack<>").registers > 0);
  CHECK(image.kernel("width").params[2].type == Type{});
  check_kernels(image);
  check_globals(image);
}

TEST_CASE("nvcc's PTX gives the same facts as the cubin made from it") {
  const Image image = built_image("facts.ptx");
  CHECK(image.targets() == Strings{"compute_90"});
  CHECK_FALSE(image.kernel("tiled").registers.has_value());
  CHECK(image.kernel("width").params[0].name.empty());
  check_kernels(image);
  check_globals(image);
}

TEST_CASE("the header of a CUDA 12 cubin keeps the target in other bits") {
  const std::string old_abi = patched(built_bytes("small.cubin"), EI_ABIVERSION, std::uint8_t{7});
  const auto targets = [&](std::uint32_t flags) {
    return Image::text("old", patched(old_abi, offsetof(Elf64_Ehdr, e_flags), flags)).targets();
  };
  CHECK(targets(0x4B055A) == Strings{"sm_90"});
  CHECK(targets(0x5A0D5A) == Strings{"sm_90a"});
}

TEST_CASE("section numbers too large for the ELF header are read from the first section") {
  const std::string cubin = built_bytes("small.cubin");
  const Elf64_Ehdr header = detail::read_elf_header({"cubin", cubin});
  std::string extended = patched(cubin, offsetof(Elf64_Ehdr, e_shnum), std::uint16_t{0});
  extended = patched(extended, offsetof(Elf64_Ehdr, e_shstrndx), std::uint16_t{SHN_XINDEX});
  extended = patched(extended, header.e_shoff + offsetof(Elf64_Shdr, sh_size), std::uint64_t{header.e_shnum});
  extended = patched(extended, header.e_shoff + offsetof(Elf64_Shdr, sh_link), std::uint32_t{header.e_shstrndx});
  CHECK(Image::text("extended", extended).kernels() == built_image("small.cubin").kernels());
}

TEST_CASE("each reference that points outside a cubin is refused by name") {
  const std::string cubin = built_bytes("small.cubin");
  constexpr std::uint32_t far = 0x7FFFFF;
  const Place code = place_of(cubin, ".text.put");
  const Place strings = place_of(cubin, ".strtab");
  const std::size_t symbol = place_of(cubin, ".symtab").content + sizeof(Elf64_Sym);
  const std::size_t relocation = place_of(cubin, ".rela.nv.constant4").content;
  const std::size_t segment = detail::read_elf_header({"cubin", cubin}).e_phoff;

  check_refused(patched(cubin, code.header + offsetof(Elf64_Shdr, sh_offset), far), {"section", "offset 8,388,607"});
  check_refused(patched(cubin, code.header + offsetof(Elf64_Shdr, sh_size), UINT64_MAX), {"section", "offset"});
  check_refused(patched(cubin, code.header + offsetof(Elf64_Shdr, sh_link), far), {"links to section 8388607"});
  check_refused(patched(cubin, code.header + offsetof(Elf64_Shdr, sh_info), far), {"code of no symbol"});
  check_refused(patched(cubin, code.header, far), {"a name starts at byte 8,388,607"});
  check_refused(patched(cubin, strings.content + strings.size - 1, 'x'), {"no closing NUL"});
  check_refused(patched(cubin, segment + offsetof(Elf64_Phdr, p_filesz), far), {"segment 0"});
  check_refused(patched(cubin, symbol, far), {"a name starts at byte 8,388,607"});
  check_refused(patched(cubin, symbol + offsetof(Elf64_Sym, st_shndx), std::uint16_t{999}), {"in section 999"});
  check_refused(patched(cubin, relocation, far), {"a relocation patches byte 8,388,607"});
  check_refused(patched(cubin, relocation + 12, far), {"a relocation refers to symbol 8388607"});
  check_refused(patched(cubin, place_of(cubin, ".nv.info").content + 4, far), {"an attribute refers to symbol"});
  check_refused(patched(cubin, place_of(cubin, ".nv.info.put").content + 2, std::uint16_t{999}), {"attribute's value"});
}

TEST_CASE("relocatable code is refused until it is linked") {
  check_refused(built_bytes("relocatable.cubin"), {"relocatable", "must be linked first"});
  check_refused(built_bytes("relocatable.fatbin"), {"relocatable code for sm_90", "must be linked first"});
}

TEST_CASE("a cubin cut at any length is refused") { check_cuts_refused(built_bytes("small.cubin")); }

TEST_CASE("a cubin with flipped bits is read or refused") {
  check_flips_survived(built_bytes("small.cubin"));
  check_flips_survived(built_bytes("names.cubin"));
}

}  // namespace cukload::test
