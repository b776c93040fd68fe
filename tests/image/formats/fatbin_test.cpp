#include "harness/paths.hpp"
#include "image/image_state.hpp"
#include "image/images.hpp"
#include "image/names/lookup.hpp"

namespace cukload::test {

TEST_CASE("a fatbin lists its kernels once for each target") {
  const Image image = built_image("plain.fatbin");
  CHECK(image.format() == ImageFormat::fatbin);
  REQUIRE(image.targets().size() == 6);
  REQUIRE(image.kernels().size() == 6);
  CHECK(image.globals().size() == 6);
  CHECK(&image.kernel("put") == image.kernels().data());
  for (std::size_t index = 0; index < image.kernels().size(); ++index) {
    const KernelInfo& kernel = image.kernels()[index];
    CHECK(kernel.arch == image.targets()[index]);
    CHECK(layout(kernel) == "0+8 8+2");
    CHECK(kernel.shared_bytes == 64);
    CHECK(kernel.required_block == Dim3(32, 2));
    CHECK(detail::selector(image, kernel) == "put");
  }
}

TEST_CASE("a GPU gets the closest cubin, or else PTX") {
  const Image image = Image::file(built_file("tests/image/plain.fatbin"));
  CHECK(image.select("sm_75").targets() == Strings{"sm_75"});
  CHECK(image.select("sm_80").targets() == Strings{"sm_80"});
  CHECK(image.select("sm_89").targets() == Strings{"sm_86"});
  CHECK(image.select("sm_90").targets() == Strings{"sm_90a"});

  const Image ptx = image.select("sm_120");
  CHECK(ptx.format() == ImageFormat::ptx);
  CHECK(ptx.name() == image.name());
  CHECK(ptx.costs().has(Phase::read));
  CHECK(ptx.kernel("put").arch == "compute_75");
}

TEST_CASE("what a compiler adds to a fatbin's kernels reaches the chosen member") {
  detail::ImageState state = detail::read_image("k.cu", built_bytes("plain.fatbin"));
  for (KernelInfo& kernel : state.kernels) kernel.params[1].name = "from_source";
  state.warnings = {"unused"};
  const Image member = detail::make_image(state).select("sm_86");
  CHECK(member.kernel("put").params[1].name == "from_source");
  CHECK(member.warnings() == Strings{"unused"});
}

TEST_CASE("with no code for a GPU, the error lists what there is") {
  check_error(ErrorCode::wrong_target, {"plain.fatbin", "sm_70 GPU", "sm_86 (", "compute_75 (needs sm_75 or newer)"},
              [] { static_cast<void>(built_image("plain.fatbin").select("sm_70")); });
  check_error(ErrorCode::wrong_target, {"sm_90a (needs exactly an sm_90 GPU)", "-arch=sm_100"},
              [] { static_cast<void>(built_image("facts.cubin").select("sm_100")); });
}

TEST_CASE("a member that can't be loaded is skipped, and named if there is no other") {
  constexpr std::size_t first_kind = 16;
  constexpr std::uint16_t lto_ir = 8;
  CHECK(Image::text("mixed", patched(built_bytes("plain.fatbin"), first_kind, lto_ir)).targets().size() == 5);
  check_refused(patched(built_bytes("relocatable.fatbin"), first_kind, lto_ir), {"LTO-IR for sm_90", "linked first"});
}

TEST_CASE("padding after a fatbin is ignored, and a second fatbin is not") {
  const std::string fatbin = built_bytes("plain.fatbin");
  CHECK(Image::text("padded", fatbin + std::string(8, '\0')).targets().size() == 6);
  check_refused(fatbin + fatbin, {"several modules"});
}

TEST_CASE("a fatbin that is cut or has flipped bits never crashes the reader") {
  check_cuts_refused(built_bytes("plain.fatbin"));
  check_flips_survived(built_bytes("plain.fatbin"));
}

}  // namespace cukload::test
