#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "support/text.hpp"

#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr int program_rounds = 9;

double seconds_to_compile(const std::filesystem::path& file, const test::Scratch& folder, bool is_cached) {
  const detail::Command command{
      .words = {test::built_file("bin/cukload"), "compile", file, "--arch", "sm_90", "-o", folder / "k.cubin"},
      .environment = {"CUKLOAD_CACHE_DIR=" + (folder / "cache").string()}};
  detail::ProcessResult result;
  const double seconds = seconds_for([&] { result = run_checked(command); });
  if (detail::contains(result.out, "from the cache") != is_cached || !detail::contains(result.err, "nvcc was used"))
    throw std::runtime_error("the command took another route: " + result.out + result.err);
  return seconds;
}

}  // namespace

void whole_program() {
  if (!has_nvcc()) {
    print_skipped("nvcc -cubin, the baseline", "there is no nvcc");
    return;
  }
  const std::filesystem::path file = test::case_file("whole_program.cu");
  const test::Scratch warm;
  static_cast<void>(seconds_to_compile(file, warm, false));
  const detail::Command plain{.words = {test::nvcc(), "-cubin", "-arch=sm_90", file, "-o", warm / "plain.cubin"}};
  const std::vector<Contender> contenders{{.label = "nvcc -cubin", .sample = [&] { return seconds_to_run(plain); }},
                                          {.label = "cukload compile, with an empty cache",
                                           .sample = [&] { return seconds_to_compile(file, test::Scratch(), false); },
                                           .target = 1.15},
                                          {.label = "the same from the cache",
                                           .sample = [&] { return seconds_to_compile(file, warm, true); },
                                           .target = 1.0 / 50}};
  print_results(interleave(contenders, program_rounds), milliseconds);
}

}  // namespace cukload::benchmarks
