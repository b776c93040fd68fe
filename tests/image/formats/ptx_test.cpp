#include "harness/paths.hpp"
#include "image/image_state.hpp"
#include "image/images.hpp"
#include "support/os/file.hpp"

namespace cukload::test {
namespace {

std::string small_ptx() { return detail::read_file(project_file("tests/image/small.ptx")); }

std::string_view text_of(const Image& image) {
  return {reinterpret_cast<const char*>(image.data().data()), image.data().size()};
}

}  // namespace

TEST_CASE("hand-written PTX keeps its parameters' names, and is followed by a NUL") {
  const Image image = Image::file(case_file("today.ptx"));
  CHECK(to_string(image.format()) == "ptx");
  CHECK(image.targets() == Strings{"compute_75"});
  CHECK(image.kernel("put").signature() == "put(<64-bit integer> dst)");
  CHECK(image.costs().has(Phase::read));
  CHECK(*(image.data().data() + image.data().size()) == std::byte{0});
  CHECK(image.select("sm_90").data().data() == image.data().data());
  CHECK(Image::bytes("copy", image.data()).kernels() == image.kernels());
}

TEST_CASE("a PTX version from the future is reported, not refused") {
  CHECK(detail::read_image("future", detail::read_file(case_file("future.ptx"))).ptx_version == 99);
  CHECK(ptx_image(".novelty 3 { x; } .other 1 .entry k() .tuning 1, 2 {}").kernels().size() == 1);
}

TEST_CASE("PTX parameters have offsets, and the types that PTX tells") {
  const Image image = ptx_image(R"(
    .entry/* .entry no( */k(.param.u8 tag,.param .u64.ptr.global.align 64 p, // .param .u32 gone,
      .param .f32 scale, .param .align 16 .b8 span[0x10], .param .s16 bias, .param .f64 pair[2], .param .b32 bits
    ).maxntid 16,4 .minnctapersm 2 .pragma "nounroll"; .reqnctapercluster 2,2{ret;})");
  const KernelInfo& kernel = image.kernel("k");
  CHECK(layout(kernel) == "0+1 8+8 16+4 32+16 48+2 56+16 72+4");
  CHECK(kernel.params[0].type == Type{TypeKind::integer});
  CHECK(kernel.params[1].type == Type{TypeKind::pointer});
  CHECK(kernel.params[2].type == Type{TypeKind::scalar, "float", Scalar::f32});
  CHECK(kernel.params[3].type == Type{});
  CHECK(kernel.params[5].type == Type{TypeKind::aggregate, "", Scalar::f64, 8});
  CHECK(kernel.params[6].type == Type{});
  CHECK(kernel.max_threads == 64);
  CHECK(kernel.required_cluster == Dim3(2, 2));
}

TEST_CASE("PTX in the manner of Triton is read past its debug sections") {
  const Image image = Image::text("add.ptx", R"(.version 8.7
    .target sm_90a, debug
    .address_size 64
    .extern .shared .align 16 .b8 global_smem[];
    .visible .entry add(.param .u64 .ptr .global .align 1 add_param_0, .param .u32 add_param_1)
    .reqntid 128
    { .loc 1 5 0
      { .reg .b32 %r<4>; mov.b32 %r1, global_smem; ld.shared::cta.v2.b32 {%r2, %r3}, [%r1]; } ret; }
    .file 1 "C:\kernels//{add.py", 0, 0
    .section .debug_abbrev { .b8 1 $L__info: .b32 .debug_line }
    .section .debug_macinfo { })");
  CHECK(image.targets() == Strings{"compute_90a"});
  CHECK(image.kernel("add").signature() == "add(<pointer>, <32-bit integer>)");
  CHECK(image.kernel("add").required_block == Dim3(128));
  CHECK(image.kernel("add").shared_bytes == 0);
}

TEST_CASE("shared memory counts for the kernels that reach it") {
  const Image image = ptx_image(R"(
    .shared .align 8 .b8 outside[100];
    .func (.param .b32 r) helper(.param .b32 x);
    .entry caller() { .shared .u8 own; call helper; call helper; }
    .entry alone() { .local .u32 a[3], b; }
    .entry declared();
    .func (.param .b32 r) helper(.param .b32 x) { mov.u32 %r, outside; call helper; })");
  CHECK(image.kernels().size() == 2);
  CHECK(image.kernel("caller").shared_bytes == 108);
  CHECK(image.kernel("alone").shared_bytes == 0);
  CHECK(image.kernel("alone").local_bytes == 16);
}

TEST_CASE("PTX variables are listed with their sizes") {
  const Image image = ptx_image(R"(
    .visible .global .f32 gain = 0f3F800000, rows[][2] = {{1.0, 2.0}, {3.0, 4.0}, {5.0, 6.0}};
    .const .v2 .u16 pair, lanes[WARP_SZ], numbered<3>;
    .extern .global .u32 elsewhere;
    .global .texref picture;
    .global .b8 $str[2] = {65, 0};)");
  CHECK(image.globals().size() == 4);
  CHECK(image.global("lanes").size == 128);
  CHECK(image.global("gain").type.scalar == Scalar::f32);
  CHECK(image.global("rows").size == 24);
  CHECK(image.global("rows").type == Type{TypeKind::aggregate, "", Scalar::f32, 4});
  CHECK(image.global("pair").size == 4);
  CHECK(image.global("pair").space == MemorySpace::constant);
}

TEST_CASE("PTX reaches the driver as ASCII, however it was saved") {
  const std::string plain = small_ptx();
  std::string crlf = "\xEF\xBB\xBF";
  std::string utf16 = "\xFF\xFE";
  for (const char c : plain) {
    crlf += c == '\n' ? std::string("\r\n") : std::string(1, c);
    utf16 += std::string{c, '\0'};
  }
  for (const std::string& saved : {crlf, utf16, plain + '\0'}) {
    CHECK_FALSE(detail::is_source(saved));
    CHECK(text_of(Image::text("saved", saved)) == plain);
  }
  CHECK(text_of(Image::text("accents", "// caf\xE9\n" + plain)) == "// caf?\n" + plain);
}

TEST_CASE("PTX that is cut inside a statement is refused") {
  const std::string text = small_ptx();
  for (std::size_t size = text.find(".visible") + 1; size <= text.rfind('}'); ++size) {
    CAPTURE(size);
    check_refused(text.substr(0, size), {"line", "offset"});
  }
  check_refused(text.substr(0, text.find("ret;")), {"cut short", "line 18"});
  check_refused(text + "/* open", {"comment or string is left open"});
  check_refused(".version 8.0\n.target sm_7", {"an architecture"});
  check_flips_survived(text);
}

TEST_CASE("PTX that makes no sense is refused at its line") {
  const std::string header = ".version 8.0\n.target sm_75\n";
  check_refused(".target sm_75", {"line 1", "'.version'"});
  check_refused(header + ".address_size 32", {"line 3", "'32'"});
  check_refused(header + ".entry k(.param .u33 x) {}", {"line 3", "a type"});
  check_refused(header + ".global .align 0 .b8 x;", {"a power of two"});
  check_refused(header + ".global .b64 x[4294967296][4294967296];", {"at most 1 TiB"});
  check_refused(header + ".entry k() " + std::string(1'000'000, '{'), {"cut short"});
}

}  // namespace cukload::test
