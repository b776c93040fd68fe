// The shipped kernels, through the library, against references computed on the CPU.

#include "gpu/fixture.hpp"

#include <array>
#include <cstdint>
#include <numeric>

namespace cukload::test {
namespace {

/// No multiple of any block size.
constexpr std::size_t vector_length = 100003;

void check_vadd(const Module& module) {
  INFO(module.image().name());
  const auto a = random_floats(vector_length);
  const auto b = random_floats(vector_length);
  const auto c = gpu().upload(random_floats(vector_length));
  module.kernel("vadd").launch(cover(vector_length), gpu().upload(a), gpu().upload(b), c, vector_length);
  check_close(c.download(), sums(a, b));
}

TEST_CASE("vadd from source and from PTX") {
  check_vadd(gpu().load(project_file("kernels/vadd.cu")));
  check_vadd(gpu().load(project_file("kernels/vadd.cu"), {.targets = {"compute_75"}}));
  check_vadd(gpu().load(project_file("ptx/vadd.ptx")));
}

TEST_CASE("vadd as nvcc builds it") {
  for (const char* name : {"vadd.ptx", "vadd_plain.fatbin", "vadd_lz4.fatbin", "vadd_zstd.fatbin"}) {
    check_vadd(gpu().load(built_file("tests/images") / name));
  }
  const auto cubin = built_file("tests/images/vadd.cubin");
  if (gpu().info().arch == "sm_90") {
    check_vadd(gpu().load(cubin));
  } else {
    check_error(ErrorCode::wrong_target, {"sm_90"}, [&] { (void)gpu().load(cubin); });
  }
}

TEST_CASE("both copies copy") {
  for (const std::string name : {"copy_coalesced", "copy_strided"}) {
    const Kernel copy = gpu().load(project_file("kernels/" + name + ".cu")).kernel(name);
    for (const std::size_t length : {std::size_t{5}, vector_length}) {
      INFO(name, " of ", length);
      const auto in = random_floats(length);
      const auto out = gpu().upload(random_floats(length));
      copy.launch(cover(length), gpu().upload(in), out, length);
      check_close(out.download(), in);
    }
  }
}

TEST_CASE("the reduction sums, for each instance") {
  const Module module =
      gpu().load(project_file("kernels/reduce.cu"), {.instantiate = {"reduce_sum<float, 256>", "reduce_sum<int, 64>"}});
  const auto floats = random_floats(vector_length);
  const auto sum = gpu().upload(std::array{0.0F});
  module.kernel("reduce_sum<float,256>").launch(cover(vector_length), gpu().upload(floats), sum, vector_length);
  check_close(sum.download(), {static_cast<float>(std::accumulate(floats.begin(), floats.end(), 0.0))}, 0.02F);

  std::vector<int> integers;
  integers.reserve(vector_length);
  for (const float value : floats) integers.push_back(static_cast<int>(value * 1000));
  const auto total = gpu().upload(std::array{0});
  module.kernel("reduce_sum<int,64>").launch({.grid = 7, .block = 50}, gpu().upload(integers), total, vector_length);
  CHECK_EQ(total.download().at(0), std::accumulate(integers.begin(), integers.end(), 0));
}

TEST_CASE("matmul multiplies matrices that fill no whole tile") {
  constexpr std::size_t m = 37;
  constexpr std::size_t n = 53;
  constexpr std::size_t k = 71;
  const auto a = random_floats(m * k);
  const auto b = random_floats(k * n);
  std::vector<float> reference(m * n);
  for (std::size_t at = 0; at < m * n; ++at) {
    for (std::size_t i = 0; i < k; ++i) reference[at] += a[at / n * k + i] * b[i * n + at % n];
  }
  const auto c = gpu().upload(random_floats(m * n));
  const Kernel matmul = gpu().load(project_file("kernels/matmul.cu")).kernel("matmul");
  matmul.launch(cover({n, m}, {.block = {16, 16}}), gpu().upload(a), gpu().upload(b), c, m, n, k);
  check_close(c.download(), reference, 1e-4F);
}

TEST_CASE("the special registers follow from the launch") {
  using Row = std::array<std::uint32_t, 8>;
  constexpr std::uint32_t threads = 3 * 64;
  const auto out = gpu().allocate<Row>(threads);
  const Kernel kernel = gpu().load(project_file("ptx/special_registers.ptx")).kernel("special_registers");
  kernel.launch({.grid = 3, .block = 64}, out, threads * 8);
  const std::vector<Row> rows = out.download();
  for (std::uint32_t i = 0; i < threads; ++i) {
    const Row& row = rows[i];
    REQUIRE_MESSAGE((row == Row{i % 64, 64, i / 64, 3, i % 32, row[5], row[6], row[7]}), "thread ", i);
    REQUIRE_LT(row[6], row[7]);
  }
}

}  // namespace
}  // namespace cukload::test
