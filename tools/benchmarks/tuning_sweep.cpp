#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "support/os/file.hpp"
#include "support/os/threads.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr int sweep_rounds = 2;
constexpr unsigned sweep_cores = 16;

/// kernels/matmul.cu, with one variant that leaves out most of the work and so would win.
std::filesystem::path write_planted(const test::Scratch& folder) {
  std::string code = detail::read_file(test::project_file("kernels/matmul.cu"));
  const std::string_view loop = "start < k; start += TILE";
  const std::size_t at = code.find(loop);
  if (at == std::string::npos) throw std::runtime_error("kernels/matmul.cu has no loop to plant a mistake in");
  code.replace(at, loop.size(), "start < (TILE == 16 && ROWS == 2 && UNROLL == 4 ? k / 4 : k); start += TILE");
  return folder.write("matmul.cu", code);
}

void require_only_planted_rejected(const std::string& report) {
  const auto lines = detail::split(std::string_view(report).substr(report.find("\nrejected\n") + 1), '\n');
  const bool is_as_planted = lines.size() > 3 && lines[0] == "rejected" &&
                             lines[1].starts_with("  TILE=16 ROWS=2 UNROLL=4  wrong") && lines[2].empty() &&
                             lines[3].starts_with("winner: ");
  if (!is_as_planted) throw std::runtime_error("the sweep didn't reject just the planted variant:\n" + report);
}

/// From an empty cache and an empty store.
double seconds_for_sweep(const std::filesystem::path& source, unsigned workers, std::string& report) {
  const test::Scratch state;
  const detail::Command command{
      .words = {test::built_file("bin/cukload"), "tune", source, "m=512", "n=512", "k=512", "--vary", "TILE=8,16,24,32",
                "--vary", "ROWS=1,2,4,8", "--vary", "UNROLL=1,2,4,8", "--block", "TILE,TILE/ROWS", "--grid",
                "cdiv(n,TILE),cdiv(m,TILE)", "-j", std::to_string(workers)},
      .environment = {"CUKLOAD_CACHE_DIR=" + (state / "cache").string(),
                      "CUKLOAD_TUNING_DIR=" + (state / "tuning").string()}};
  const double seconds = seconds_for([&] { report = run_checked(command).out; });
  require_only_planted_rejected(report);
  return seconds;
}

}  // namespace

void tuning_sweep() {
  const test::Scratch folder;
  const std::filesystem::path source = write_planted(folder);
  const unsigned workers = std::min(detail::usable_cores(), sweep_cores);
  std::string report;
  const std::vector<Contender> contenders{
      {.label = "compiling one variant at a time", .sample = [&] { return seconds_for_sweep(source, 1, report); }},
      {.label = fmt::format("compiling {} at a time", workers),
       .sample = [&] { return seconds_for_sweep(source, workers, report); },
       .target = workers == sweep_cores ? std::optional(at_most(0.35)) : std::nullopt}};
  print_results(interleave(contenders, sweep_rounds), milliseconds);
  if (workers < sweep_cores) print_skipped("the target of 0.35 x", "it is stated for 16 cores");
  print_quoted("The end of one sweep", report.substr(report.find("\nrejected\n") + 1));
}

}  // namespace cukload::benchmarks
