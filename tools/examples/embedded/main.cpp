// Carries its kernel, twice over, and reads no file for it. The build has:
//
//   cukload_embed(app power.cu NAME power_source DEFINES EXPONENT=2)
//   cukload_embed(app power.cu NAME power_image DEFINES EXPONENT=2 TARGETS compute_75)

#include <cukload/cukload.hpp>

#include <embedded/power_image.hpp>
#include <embedded/power_source.hpp>

#include <cstddef>
#include <exception>
#include <iostream>
#include <vector>

namespace {

bool gives_powers(const cukload::Device& gpu, const cukload::Module& module, int exponent) {
  constexpr std::size_t n = 1000;
  const auto out = gpu.allocate<int>(n);
  module.kernel("powers").launch(cukload::cover(n), out, n);

  std::vector<int> expected(n, 1);
  for (std::size_t i = 0; i < n; ++i) {
    for (int step = 0; step < exponent; ++step) expected[i] *= static_cast<int>(i);
  }
  const bool matches = out.download() == expected;
  std::cout << module.image().kernel("powers").signature() << " with exponent " << exponent
            << (matches ? " matches" : " differs from") << " the CPU\n";
  return matches;
}

int run() {
  const cukload::Device gpu;
  // The image needs only the driver. The source needs NVRTC, and can be specialised now.
  const bool image = gives_powers(gpu, gpu.load(embedded::power_image()), 2);
  const bool source = gives_powers(gpu, gpu.load(embedded::power_source()), 2);
  const bool specialised = gives_powers(gpu, gpu.load(embedded::power_source(), {.defines = {"EXPONENT=3"}}), 3);
  return image && source && specialised ? 0 : 1;
}

}  // namespace

int main() {
  constexpr int skipped = 77;
  try {
    return run();
  } catch (const cukload::Error& error) {
    std::cerr << error.what() << '\n';
    return error.code() == cukload::ErrorCode::unavailable ? skipped : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
