#include "image/images.hpp"

#include "harness/paths.hpp"
#include "image/names/lookup.hpp"
#include "support/os/file.hpp"

#include <random>

namespace cukload::test {

std::string built_bytes(std::string_view name) { return detail::read_file(built_file("tests/image") / name); }

Image built_image(std::string_view name) { return Image::text(std::string(name), built_bytes(name)); }

Image ptx_image(std::string_view statements) {
  return Image::text("k.ptx", std::string(".version 8.0\n.target sm_75\n.address_size 64\n").append(statements));
}

std::string layout(const KernelInfo& kernel) {
  std::string text;
  for (const Parameter& param : kernel.params) {
    text += (text.empty() ? "" : " ") + std::to_string(param.offset) + "+" + std::to_string(param.size);
  }
  return text;
}

void check_refused(std::string_view bytes, std::initializer_list<std::string_view> parts) {
  const std::string message =
      check_error(ErrorCode::bad_image, parts, [&] { static_cast<void>(Image::text("input", bytes)); });
  check_contains(message, {"input"});
}

void check_cuts_refused(std::string_view bytes) {
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CAPTURE(size);
    check_refused(bytes.substr(0, size), {});
  }
}

void check_flips_survived(std::string_view bytes) {
  constexpr int rounds = 2000;
  std::mt19937_64 random(bytes.size());
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(round);
    std::string damaged(bytes);
    for (int flip = 0; flip <= round % 3; ++flip) {
      char& byte = damaged[random() % damaged.size()];
      byte = static_cast<char>(byte ^ (1 << (random() % 8)));
    }
    try {
      const Image image = Image::text("input", damaged);
      for (const KernelInfo& kernel : image.kernels()) {
        CHECK(image.kernel(detail::selector(image, kernel)).symbol == kernel.symbol);
      }
    } catch (const Error& error) {
      CHECK_MESSAGE((error.code() == ErrorCode::bad_image || error.code() == ErrorCode::limit_exceeded), error.what());
      ++refused;
    }
  }
  CHECK(refused > rounds / 20);
}

}  // namespace cukload::test
