#include "harness/paths.hpp"
#include "image/formats/fatbin.hpp"
#include "image/images.hpp"

namespace cukload::test {
namespace {

bool skip_with_old_nvcc() {
  return skip_if(!exists(built_file("tests/image/blackwell.fatbin")), "nvcc is older than 12.9");
}

TEST_CASE("LZ4 and zstd members are decompressed, and their declared size is checked") {
  if (skip_with_old_nvcc()) return;
  for (const auto& form : {std::pair("lz4.fatbin", Compression::lz4), std::pair("zstd.fatbin", Compression::zstd)}) {
    const std::string bytes = built_bytes(form.first);
    for (const auto& member : detail::list_fatbin({form.first, bytes}).members)
      CHECK(member.compression == form.second);

    const Image image = built_image(form.first);
    CHECK(image.select("sm_75").kernels() == built_image("plain.fatbin").select("sm_75").kernels());
    CHECK(image.select("sm_90").kernel("put").params[0].name == "dst");

    constexpr std::size_t first_size = 16 + 56;
    check_refused(patched(bytes, first_size, std::uint64_t{100}), {"doesn't decompress to the 100 bytes declared"});
    check_refused(patched(bytes, first_size, std::uint64_t{1} << 29U), {"doesn't decompress"});
    check_error(ErrorCode::limit_exceeded, {"1 TiB", "limit is 1 GiB"},
                [&] { static_cast<void>(Image::text("bomb", patched(bytes, first_size, std::uint64_t{1} << 40U))); });
    check_cuts_refused(bytes);
    check_flips_survived(bytes);
  }
}

TEST_CASE("cubins for sm_100 and later keep their variant") {
  if (skip_with_old_nvcc()) return;
  const Image image = built_image("blackwell.fatbin");
  CHECK(image.select("sm_103").targets() == Strings{"sm_100f"});
  CHECK(image.select("sm_120").targets() == Strings{"sm_120a"});
  CHECK(image.select("sm_121").targets() == Strings{"sm_121"});
  for (const KernelInfo& kernel : image.kernels()) {
    CHECK(layout(kernel) == "0+8 8+2");
    CHECK(kernel.shared_bytes == 64);
  }
  check_flips_survived(built_bytes("blackwell.fatbin"));
}

}  // namespace
}  // namespace cukload::test
