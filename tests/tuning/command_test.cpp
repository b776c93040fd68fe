// The library and the command share one store.

#include <cukload/cukload.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "stand_in/stand_in.hpp"
#include "support/os/process.hpp"

namespace cukload::test {
namespace {

TEST_CASE("find_tuned gives the command's winner, ready to load") {
  stand_in::reset();
  const Scratch scratch;
  const auto source =
      scratch.write("fill.cu", "template <int N> __global__ void fill(int* out, int n) { *out = N * M; }");
  const detail::ProcessResult tuned = detail::run_process(
      {.words = {built_file("bin/cukload"), "tune", source, "out=zeros:1K", "n=1K", "-k", "fill<N>", "--vary", "N=4",
                 "--vary", "M=3"},
       .environment = {"LD_LIBRARY_PATH=" + built_file("tests/stand_in").string(), "CUKLOAD_STAND_IN_SCRIBBLE=0:3:1",
                       "CUKLOAD_TUNING_DIR=" + (scratch / "results").string()}});
  REQUIRE_MESSAGE(tuned.status == 0, tuned.err);

  const Device gpu;
  const TuningProblem problem{
      .source = source, .kernel = "fill<N>", .size = "n=1024 out=zeros:1024", .folder = scratch / "results"};
  std::string why_not;
  const Tuned best = find_tuned(gpu, problem, &why_not).value_or(Tuned{});
  REQUIRE_EQ(why_not, "");
  CHECK_EQ(best.variant.label(), "N=4 M=3");
  CHECK_EQ(best.kernel, "fill<4>");
  CHECK_NOTHROW(static_cast<void>(gpu.load(source, best.options).kernel(best.kernel)));
}

}  // namespace
}  // namespace cukload::test
