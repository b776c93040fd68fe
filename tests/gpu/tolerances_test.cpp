// The default tolerances pass each right variant of the kernels in tolerances.cu, and fail each planted bug.

#include "job/check/tolerances.hpp"

#include "gpu/fixture.hpp"
#include "job/check/compare.hpp"
#include "job/values/recipe.hpp"

#include <fmt/core.h>

#include <array>

namespace cukload::test {
namespace {

using job::Array;

struct Problem {
  std::string_view kernel;
  int blocks;
  int n;
  int outputs_of_block;
};

constexpr auto problems = std::to_array<Problem>({{"softmax", 256, 1024, 1024},
                                                  {"softmax", 32, 131'072, 131'072},
                                                  {"layer_norm", 256, 4096, 4096},
                                                  {"rms_norm", 256, 4096, 4096},
                                                  {"row_sum", 1024, 4096, 1},
                                                  {"weighted_loss", 1024, 4096, 1},
                                                  {"matrix_vector", 1024, 4096, 1},
                                                  {"signed_scan", 64, 4096, 4096},
                                                  {"positive_scan", 64, 4096, 4096},
                                                  {"matrix_product", 128 * 128, 4096, 1},
                                                  {"product_gelu", 128 * 128, 1024, 1},
                                                  {"attention", 1024, 1024, 64},
                                                  {"causal_attention", 1024, 1024, 64}});

constexpr auto tolerance_variants = std::to_array<std::string_view>(
    {"serial", "strided", "chunked", "dropped_tail", "wrong_scale", "off_by_one", "missing_term"});
constexpr int right_variants = 3;

struct Precision {
  Scalar type;
  std::string_view name;
  job::ToleranceRule pytorch;  ///< The defaults of `torch.testing.assert_close`, whose formula is the same.
};

constexpr auto precisions = std::to_array<Precision>({{Scalar::f32, "float", {.rtol = 1.3e-6, .atol = 1e-5}},
                                                      {Scalar::f16, "__half", {.rtol = 1e-3, .atol = 1e-5}},
                                                      {Scalar::bf16, "__nv_bfloat16", {.rtol = 1.6e-2, .atol = 1e-5}}});

struct Work {
  std::array<std::uint64_t, 4> addresses;
  int n;
  int variant;
};

std::string instance(const Problem& problem, const Precision& precision, std::string_view arithmetic) {
  return fmt::format("{}<{}, {}>", problem.kernel, precision.name, arithmetic);
}

/// The kernels for one precision, and their inputs.
class Suite {
public:
  explicit Suite(const Precision& precision) : precision_(precision), module_(load(precision)) {
    for (std::uint64_t key = 1; key <= 3; ++key) {
      const Array numbers = job::ArrayRecipe("randn:4097K", {.type = precision.type}).make(key);
      inputs_.push_back(gpu().upload(numbers.bytes()));
    }
  }

  [[nodiscard]] Array run(const Problem& problem, std::string_view arithmetic, int variant) const {
    Array result = Array::zeros(precision_.type, {static_cast<std::size_t>(problem.blocks) *
                                                  static_cast<std::size_t>(problem.outputs_of_block)});
    const Memory out = gpu().allocate<std::byte>(result.bytes().size());
    const Work work{.addresses = {inputs_[0].native(), inputs_[1].native(), inputs_[2].native(), out.native()},
                    .n = problem.n,
                    .variant = variant};
    module_.kernel(instance(problem, precision_, arithmetic)).launch({.grid = problem.blocks, .block = 32}, work);
    out.read(result.bytes());
    return result;
  }

private:
  static Module load(const Precision& precision) {
    CompileOptions options;
    for (const Problem& problem : problems) {
      for (const char* arithmetic : {"float", "double"})
        options.instantiate.push_back(instance(problem, precision, arithmetic));
    }
    return gpu().load(project_file("tests/gpu/tolerances.cu"), options);
  }

  Precision precision_;
  Module module_;
  std::vector<Memory> inputs_;
};

struct Score {
  int failed_right = 0;
  int passed_bugs = 0;

  void add(bool is_right, bool passed) {
    failed_right += int{is_right && !passed};
    passed_bugs += int{!is_right && passed};
  }
};

TEST_CASE("the default tolerances tell right kernels from wrong ones") {
  Score ours;
  Score pytorch;
  for (const Precision& precision : precisions) {
    const Suite suite(precision);
    for (const Problem& problem : problems) {
      const Array reference = suite.run(problem, "double", 1);
      for (int variant = 0; variant < std::ssize(tolerance_variants); ++variant) {
        const Array result = suite.run(problem, "float", variant);
        const job::Comparison found = compare(result, reference, job::default_tolerance(precision.type));
        const bool is_right = variant < right_variants;
        const std::string label = fmt::format(
            "{} of {}, {}: {} mismatches, relative error {:.3g}", instance(problem, precision, "float"), problem.n,
            tolerance_variants.at(static_cast<std::size_t>(variant)), found.mismatches, found.relative_error);
        CHECK_MESSAGE(found.passed() == is_right, label);
        ours.add(is_right, found.passed());
        pytorch.add(is_right, compare(result, reference, precision.pytorch).passed());
      }
    }
  }
  const std::size_t count = precisions.size() * problems.size();
  const std::string counts = fmt::format(
      "of {} right variants and {} planted bugs, cukload's defaults fail {} and pass {}; PyTorch's fail {} and pass {}",
      count * right_variants, count * (tolerance_variants.size() - right_variants), ours.failed_right, ours.passed_bugs,
      pytorch.failed_right, pytorch.passed_bugs);
  MESSAGE(counts);
}

}  // namespace
}  // namespace cukload::test
