// The README's program: compiles kernels/vadd.cu, adds two vectors with it, and shows where the time went.
// Run it in the checkout's top folder.

#include <cukload/cukload.hpp>

#include <cstddef>
#include <exception>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

int run() {
  constexpr std::size_t n = 100'000;
  std::vector<float> xs(n);
  std::vector<float> ys(n);
  std::iota(xs.begin(), xs.end(), 0.0F);
  std::iota(ys.begin(), ys.end(), 0.5F);

  // NOLINTBEGIN(misc-const-correctness, readability-isolate-declaration): as short as the README has it.
  cukload::Device gpu;
  auto vadd = gpu.load("kernels/vadd.cu").kernel("vadd");
  auto a = gpu.upload(xs), b = gpu.upload(ys);
  auto c = gpu.allocate<float>(n);
  vadd.launch(cukload::cover(n), a, b, c, n);
  std::vector<float> sums = c.download();
  // NOLINTEND(misc-const-correctness, readability-isolate-declaration)

  for (std::size_t i = 0; i < n; ++i) {
    if (sums[i] == xs[i] + ys[i]) continue;
    std::cerr << "sum " << i << " differs from the CPU\n";
    return 1;
  }
  std::cout << vadd.costs() << "all " << n << " sums match the CPU\n";
  return 0;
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
