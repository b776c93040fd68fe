#include <cukload/advice.hpp>
#include <cukload/compile.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "harness/toolkit.hpp"
#include "inspect/cuda_programs.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace cukload::test {
namespace {

constexpr std::string_view kernels_file = "tests/inspect/kernels.cu";
constexpr std::array advised_targets{"sm_75", "sm_86", "sm_90"};

struct Built {
  Image image;
  std::vector<SassListing> listings =
      detail::find_cuda_program("nvdisasm") ? disassemble(image) : std::vector<SassListing>();

  [[nodiscard]] std::vector<Advice> advice(const KernelInfo& kernel) const {
    const auto listing = std::ranges::find(listings, kernel.symbol, &SassListing::symbol);
    return advise(kernel, listing == listings.end() ? SassListing() : *listing);
  }
};

const Built& built(const std::string& target) {
  static std::map<std::string, Built> all;
  if (!all.contains(target)) {
    all.emplace(target,
                Built{compile(Source::file(project_file(kernels_file)), {.targets = {target}, .line_info = true})});
  }
  return all.at(target);
}

std::vector<Advice> advice_for(std::string_view kernel, const std::string& target = "sm_90") {
  return built(target).advice(built(target).image.kernel(kernel));
}

std::string told(const std::vector<Advice>& advice) {
  std::string text;
  for (const Advice& item : advice) text += item.message + " (" + item.evidence + ")\n";
  return text;
}

int line_marked(const std::string& word) {
  const std::string text = detail::read_file(project_file(kernels_file));
  const std::string before = text.substr(0, text.find("// " + word + "\n"));
  return 1 + static_cast<int>(std::ranges::count(before, '\n'));
}

/// On each target, the kernel gets this advice alone, and it names the line with that comment.
void check_only(std::string_view kernel, AdviceKind kind, const std::string& word) {
  for (const std::string target : advised_targets) {
    const std::vector<Advice> advice = advice_for(kernel, target);
    INFO(kernel, " on ", target, ": ", told(advice));
    REQUIRE(advice.size() == 1);
    CHECK(advice[0].kind == kind);
    CHECK(std::ranges::count(advice[0].lines, line_marked(word), &SourceLine::line) == 1);
    check_contains(advice[0].evidence, {"such as `", " at 0x"});
  }
}

void check_none(std::initializer_list<std::string_view> kernels, AdviceKind kind) {
  for (const std::string target : advised_targets) {
    for (const std::string_view kernel : kernels) {
      const std::vector<Advice> advice = advice_for(kernel, target);
      INFO(kernel, " on ", target, ": ", told(advice));
      CHECK(std::ranges::count(advice, kind, &Advice::kind) == 0);
    }
  }
}

KernelInfo with_registers(int registers) { return {.name = "k", .arch = "sm_90", .registers = registers}; }

TEST_CASE("spills are reported, and are no local array") {
  const std::vector<Advice> advice = advice_for("spilling");
  REQUIRE(advice.size() == 1);
  CHECK(advice[0].kind == AdviceKind::spills);
  check_contains(told(advice), {"32 registers", "__launch_bounds__", "stored"});
  // Only newer assemblers mark the instructions.
  if (detail::contains(advice[0].evidence, "spill instruction")) {
    CHECK(std::ranges::count(advice[0].lines, line_marked("churning"), &SourceLine::line) == 1);
  }
  check_none({"roomy", "indexed", "printing"}, AdviceKind::spills);
}

TEST_CASE("an array indexed at run time is reported at its line") {
  if (skip_without_nvdisasm()) return;
  check_only("indexed", AdviceKind::local_array, "counting");
  check_only("indexed_and_printing", AdviceKind::local_array, "tallying");
  check_only("indexed_and_trigonometric", AdviceKind::local_array, "summing");
}

TEST_CASE("other uses of the stack are no local array") {
  if (skip_without_nvdisasm()) return;
  check_none({"roomy", "printing", "trigonometric", "trigonometric_unrolled", "trigonometric_double", "recursive"},
             AdviceKind::local_array);
}

TEST_CASE("a stray double in a float kernel is reported at its line") {
  if (skip_without_nvdisasm()) return;
  check_only("stray_literal", AdviceKind::double_precision, "literal");
  check_only("stray_function", AdviceKind::double_precision, "sine");
  check_only("stray_comparison", AdviceKind::double_precision, "threshold");
  check_only("trigonometric_and_stray", AdviceKind::double_precision, "scaled");
  CHECK(advice_for("trigonometric_and_stray").at(0).lines.size() == 1);
}

TEST_CASE("doubles that are meant, or are the toolkit's, are not") {
  if (skip_without_nvdisasm()) return;
  check_none({"float_literal", "mixed", "mixed_untyped", "summing_in_double", "printing", "printing_double", "dividing",
              "trigonometric", "trigonometric_unrolled", "trigonometric_double"},
             AdviceKind::double_precision);

  KernelInfo untyped = built("sm_90").image.kernel("mixed_untyped");
  for (Parameter& param : untyped.params) param.type = {};
  CHECK(told(built("sm_90").advice(untyped)) == "");
}

TEST_CASE("a little shared memory above a step is a cliff") {
  check_contains(told(advice_for("over_a_step")), {"256 bytes of shared memory", "20 warps in place of 16", "45,568"});
  CHECK(told(advice_for("on_a_step")) == "");
  const KernelInfo on_a_step = built("sm_90").image.kernel("on_a_step");
  CHECK(advise(on_a_step, {}, {.shared_bytes = 16}).size() == 1);
  CHECK(told(advise(on_a_step, {}, {.shared_bytes = 8192})) == "");
}

TEST_CASE("a few registers above a step are a cliff") {
  check_contains(told(advise(with_registers(66), {}, {.threads = 256})), {"2 registers", "32 warps in place of 24"});
  check_contains(told(advise(with_registers(129))), {"1 register ", "16 warps in place of 12"});
  CHECK(told(advise(with_registers(64), {}, {.threads = 256})) == "");
  CHECK(told(advise(with_registers(69), {}, {.threads = 256})) == "");
}

TEST_CASE("PTX and unknown targets get the advice that needs no occupancy") {
  CHECK(advise({.arch = "compute_90"}, {}, {.threads = 48}).size() == 1);
  CHECK(advise({.arch = "sm_990", .registers = 66}, {}, {.threads = 48}).size() == 1);
}

TEST_CASE("a block that ends inside a warp is reported") {
  check_contains(told(advice_for("ragged")), {"100 threads", "96 or 128", "4 of 32 lanes"});
  CHECK(told(advice_for("whole_warps")) == "");
  CHECK(told(advise(built("sm_90").image.kernel("ragged"), {}, {.threads = 64})) == "");
  CHECK(told(advise(with_registers(16), {}, {.threads = 1})) == "");
}

TEST_CASE("the example kernels get no advice") {
  for (const auto& entry : std::filesystem::directory_iterator(project_file("kernels"))) {
    if (entry.path().extension() != ".cu") continue;
    const Built example{compile(Source::file(entry.path()), {.gpu = "sm_90"})};
    for (const KernelInfo& kernel : example.image.kernels()) {
      INFO(kernel.name);
      CHECK(told(example.advice(kernel)) == "");
    }
  }
}

}  // namespace
}  // namespace cukload::test
