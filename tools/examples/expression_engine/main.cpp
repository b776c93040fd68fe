// A small expression engine. Each query is an expression in `a` and `b`, which is compiled into a kernel over two
// columns. Given a file, the engine saves its requests there, and the next run loads their kernels at its start:
//
//   build/examples/expression_engine [requests.list]

#include <cukload/cukload.hpp>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace {

// The engine's fixed part comes first, so that cukload can precompile it. Only expression.h differs between queries.
constexpr const char* engine_source = R"(
#include "column.h"
#pragma nv_hdrstop
#include "expression.h"

template <class T>
__global__ void evaluate(Column<T> a, Column<T> b, T* out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < a.rows) out[row] = expression(a.values[row], b.values[row]);
}
)";

constexpr const char* column_header = "template <class T> struct Column { const T* values; int rows; };\n";

template <class T>
struct Column {
  const T* values;
  int rows;
};

class Engine {
public:
  template <class T>
  [[nodiscard]] std::vector<T> evaluate(const std::string& expression, const std::vector<T>& a,
                                        const std::vector<T>& b) const {
    const cukload::Kernel kernel = kernels_.get({
        .source = source_,
        .name = cukload::instance("evaluate", cukload::type<T>),
        .headers = {{"expression.h",
                     "template <class T> __device__ T expression(T a, T b) { return " + expression + "; }"}},
    });
    const int rows = static_cast<int>(a.size());
    const auto left = gpu_.upload(a);
    const auto right = gpu_.upload(b);
    const auto out = gpu_.allocate<T>(a.size());
    kernel.launch(cukload::cover(rows), Column<T>{left.data(), rows}, Column<T>{right.data(), rows}, out);
    return out.download();
  }

  [[nodiscard]] const cukload::KernelCache& kernels() const noexcept { return kernels_; }

private:
  cukload::Device gpu_;
  cukload::KernelCache kernels_{gpu_, {.headers = {{"column.h", column_header}}}};
  cukload::Source source_ = cukload::Source::text("engine.cu", engine_source);
};

template <class T>
bool matches_cpu(const Engine& engine, const std::string& expression, T (*on_cpu)(T, T)) {
  std::vector<T> a(1000);
  std::iota(a.begin(), a.end(), T{1});
  const std::vector<T> b(a.rbegin(), a.rend());
  std::vector<T> expected(a.size());
  std::ranges::transform(a, b, expected.begin(), on_cpu);
  const bool matches = engine.evaluate(expression, a, b) == expected;
  std::cout << expression << (matches ? " matches the CPU\n" : " differs from the CPU\n");
  return matches;
}

int run(std::span<char*> words) {
  const Engine engine;
  const std::filesystem::path list = words.size() > 1 ? words[1] : "";
  if (std::filesystem::exists(list)) {
    for (const std::string& error : engine.kernels().preload(list)) std::cerr << error << '\n';
  }

  const bool all_match =
      matches_cpu<int>(engine, "a * b + 1", [](int a, int b) { return a * b + 1; }) &&
      matches_cpu<double>(engine, "a > b ? a : b / 2", [](double a, double b) { return a > b ? a : b / 2; }) &&
      matches_cpu<int>(engine, "a * b + 1", [](int a, int b) { return a * b + 1; });

  const cukload::KernelCacheStats stats = engine.kernels().stats();
  std::cout << "hits: " << stats.hits << ", misses: " << stats.misses << ", compiles: " << stats.compiles << '\n';
  if (!list.empty()) engine.kernels().save_requests(list);
  return all_match ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  try {
    return run({argv, argv + argc});
  } catch (const cukload::Error& error) {
    std::cerr << error.what() << '\n';
    return error.code() == cukload::ErrorCode::unavailable ? skipped : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
