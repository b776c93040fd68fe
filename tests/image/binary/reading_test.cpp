#include <cukload/binary.hpp>
#include <cukload/compile.hpp>

#include "harness/check.hpp"
#include "image/binary/files.hpp"
#include "image/binary/read_members.hpp"
#include "image/formats/elf_file.hpp"
#include "support/os/file.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace cukload::test {
namespace {

std::string content_of(std::string_view name) { return detail::read_file(host_binary(name)); }
Binary from(const std::string& bytes) { return Binary::bytes("sample", std::as_bytes(std::span(bytes))); }

template <class Field>
void put(std::string& bytes, std::size_t offset, Field value) {
  std::memcpy(&bytes.at(offset), &value, sizeof value);
}

/// The first fatbin in a file.
std::string fatbin_of(std::string_view name) {
  const std::string bytes = content_of(name);
  const std::size_t start = bytes.find("\x50\xED\x55\xBA");
  std::uint64_t size = 0;
  std::memcpy(&size, &bytes.at(start + 8), sizeof size);
  return bytes.substr(start, 16 + size);
}

void check_holds_both(const Binary& binary) {
  REQUIRE_EQ(binary.module_count(), 2);
  std::vector<std::string> targets;
  for (const MemberInfo& member : binary.members())
    targets.push_back(fmt::format("{} {}", member.module, member.target));
  std::ranges::sort(targets);
  CHECK(targets == std::vector<std::string>{"0 compute_80", "0 sm_80", "0 sm_90a", "1 compute_75"});
  CHECK_EQ(binary.image_with("first", "sm_86").targets().at(0), "sm_80");
  CHECK_EQ(binary.image_with("first", "sm_90").targets().at(0), "sm_90a");
  CHECK_EQ(binary.image_with("first", "sm_120").targets().at(0), "compute_80");
  CHECK_EQ(binary.image_with("second").kernel("second").params.size(), 1);
}

TEST_CASE("each kind of host binary gives its modules") {
  for (const std::string name : holders_of_both) {
    CAPTURE(name);
    check_holds_both(Binary::file(host_binary(name)));
  }
  CHECK(Binary::file(host_binary("first.o")).format() == BinaryFormat::host_object);
  CHECK(Binary::file(host_binary("libthin.a")).format() == BinaryFormat::archive);
  CHECK(Binary::file(host_binary("libboth.so")).format() == BinaryFormat::shared_library);
  CHECK(Binary::file(host_binary("program")).format() == BinaryFormat::executable);
  CHECK_EQ(Binary::file(host_binary("libmixed.a")).members().back().origin, "second_to_be_linked.o");
  check_error(ErrorCode::bad_image, {"holds no device code"}, [] { (void)Binary::file("/proc/self/exe"); });
}

TEST_CASE("fatbins in a row, BSD names and a missing section table are read") {
  check_holds_both(from(fatbin_of("first.o") + std::string(24, '\0') + fatbin_of("second.o")));

  std::string archive = "!<arch>\n";
  for (const std::string name : {"first.o", "second.o"}) {
    const std::string member = name + std::string(16 - name.size(), '\0') + content_of(name);
    archive += fmt::format("{:<48}{:<10}`\n{}{}", "#1/16", member.size(), member, member.size() % 2 == 0 ? "" : "\n");
  }
  check_holds_both(from(archive));
  CHECK_EQ(from(archive).members().back().origin, "second.o");

  std::string program = content_of("program");
  put(program, offsetof(Elf64_Ehdr, e_shoff), Elf64_Off{0});
  check_holds_both(from(program));
}

TEST_CASE("an extracted member is a file of its kind") {
  const Binary binary = Binary::file(host_binary("libmixed.a"));
  for (std::size_t member = 0; member < binary.members().size(); ++member) {
    const MemberInfo& info = binary.members()[member];
    CAPTURE(info.target);
    const Binary alone = Binary::bytes("member", binary.extract(member));
    CHECK_EQ(to_string(alone.format()), to_string(info.kind));
    CHECK_EQ(alone.members().at(0).target, info.target);
    CHECK_EQ(alone.contents(0).kernels.size(), 2);
    CHECK(alone.contents(0).kernels == binary.contents(member).kernels);
    CHECK_EQ(binary.contents(member).relocatable, info.module == 1);
  }
  check_error(ErrorCode::bad_argument, {"no member 99"}, [&] { (void)binary.extract(99); });
}

TEST_CASE("attributes need no link to the symbol table, as in cuBLASLt") {
  const Image image = Binary::file(host_binary("first.o")).image_with("first", "sm_80");
  std::string cubin(reinterpret_cast<const char*>(image.data().data()), image.data().size());
  const detail::ElfFile elf(detail::ByteView("first.cubin", cubin));
  const auto index = static_cast<std::size_t>(elf.find(".nv.info") - elf.sections().data());
  put(cubin, elf.header().e_shoff + index * sizeof(Elf64_Shdr) + offsetof(Elf64_Shdr, sh_link), Elf64_Word{0});
  CHECK(from(cubin).contents(0).kernels == image.kernels());
}

TEST_CASE("a name that fits no kernel, several, or none for the GPU says so") {
  const Binary binary = Binary::file(host_binary("libboth.a"));
  const auto find = [&](const char* name, const char* gpu) { return [=] { (void)binary.image_with(name, gpu); }; };
  check_error(ErrorCode::not_found, {"libboth.a", "did you mean 'second'"}, find("secnod", "sm_90"));
  check_error(ErrorCode::not_found, {"module 0 of"}, find("second@0", "sm_90"));
  check_error(ErrorCode::ambiguous, {"twin@0  (from first.o)", "twin@1  (from second.o)"}, find("twin", "sm_90"));
  check_error(ErrorCode::wrong_target, {"first in", "sm_75", "sm_80", "sm_90a"}, find("first", "sm_75"));
  CHECK_EQ(binary.image_with("twin@1", "sm_90").targets().at(0), "compute_75");
  CHECK_EQ(binary.image_with("twin", "sm_75").targets().at(0), "compute_75");
}

TEST_CASE("a kernel that only another target has is found there") {
  const Source source = Source::text("some.cu",
                                     "__global__ void always() {}\n"
                                     "#if __CUDA_ARCH__ >= 900\n__global__ void newer() {}\n#endif\n");
  const Image built = Compiler({.cache = false}).compile(source, {.targets = {"sm_80", "sm_90"}});
  const Binary binary = Binary::bytes("some.fatbin", built.data());
  CHECK_EQ(binary.image_with("newer").targets().at(0), "sm_90");
  check_error(ErrorCode::wrong_target, {"'newer' only in its code for sm_90", "sm_86"},
              [&] { (void)binary.image_with("newer", "sm_86"); });
  check_error(ErrorCode::not_found, {"never"}, [&] { (void)binary.image_with("never", "sm_86"); });
}

TEST_CASE("a thin archive names the file that it misses") {
  const Scratch scratch;
  check_error(ErrorCode::io, {"thin archive", "first.o"},
              [&] { (void)Binary::file(scratch.write("libthin.a", content_of("libthin.a"))); });
}

TEST_CASE("a file past the limit on whole reads is mapped") {
  const Scratch scratch;
  const std::filesystem::path path = scratch.write("large.so", content_of("libboth.so"));
  std::filesystem::resize_file(path, detail::max_input_bytes + 1);
  check_holds_both(Binary::file(path));
}

TEST_CASE("a declared size is refused before it is allocated") {
  constexpr std::size_t size_field = 16 + 56;
  std::string fatbin = fatbin_of("first.o");
  put(fatbin, size_field, std::uint64_t{1} << 40U);
  check_error(ErrorCode::limit_exceeded, {"at offset", "1 GiB"}, [&] { (void)from(fatbin).contents(0); });
  put(fatbin, size_field, std::uint64_t{detail::max_input_bytes});
  check_error(ErrorCode::bad_image, {"at offset", "doesn't decompress"}, [&] { (void)from(fatbin).extract(0); });
}

/// The message with which reading every member fails, or nothing.
std::string fault_in(const std::string& bytes) {
  try {
    const Binary binary = from(bytes);
    for (std::size_t member = 0; member < binary.members().size(); ++member) (void)binary.contents(member);
    return {};
  } catch (const Error& error) {
    CHECK((error.code() == ErrorCode::bad_image || error.code() == ErrorCode::limit_exceeded));
    return error.what();
  }
}

TEST_CASE("a cut file names the part and its offset") {
  for (const std::string name : {"first.o", "libmixed.a", "libboth.so", "program"}) {
    const std::string whole = content_of(name);
    for (std::size_t size = 9; size + 1 < whole.size(); size += 98) {
      INFO(size, " bytes of ", name);
      check_contains(fault_in(whole.substr(0, size)), {"sample is cut short", "at offset"});
    }
  }
}

TEST_CASE("a changed byte is read or refused") {
  const std::string whole = content_of("libmixed.a");
  std::size_t refused = 0;
  for (std::size_t offset = 0; offset < whole.size(); offset += 29) {
    CAPTURE(offset);
    std::string changed = whole;
    changed[offset] = static_cast<char>(~changed[offset]);
    const std::string fault = fault_in(changed);
    if (fault.empty()) continue;
    check_contains(fault, {"sample"});
    ++refused;
  }
  CHECK_GT(refused, 0);
}

TEST_CASE("many members are read in order, and an error comes at its turn") {
  std::string fatbins;
  for (const std::string one = fatbin_of("first.o"); fatbins.size() < (std::size_t{1} << 20U);) fatbins += one;
  const Binary binary = from(fatbins);
  std::vector<std::size_t> members(binary.members().size() + 1);
  std::iota(members.begin(), members.end(), 0);
  std::size_t taken = 0;
  check_error(ErrorCode::bad_argument, {"no member"}, [&] {
    detail::read_members(binary, members, [&](std::size_t member, const MemberContents& contents) {
      CHECK_EQ(member, taken++);
      CHECK_EQ(contents.kernels.at(0).arch, binary.members()[member].target);
    });
  });
  CHECK_EQ(taken, binary.members().size());
}

}  // namespace
}  // namespace cukload::test
