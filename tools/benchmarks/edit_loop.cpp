#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/first_compile.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "benchmarks/harness/sources.hpp"
#include "support/text.hpp"

#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr int sessions = 3;
constexpr int last_edit = 4;

double seconds_for_edit(const test::Scratch& folder, int edit) {
  const detail::Command command{
      .words = {test::built_file("bin/cukload"), "compile", write_cub_sum(folder, edit), "-o", folder / "sum.cubin"},
      .environment = {"CUKLOAD_CACHE_DIR=" + (folder / "cache").string()}};
  std::string said;
  const double seconds = seconds_for([&] { said = run_checked(command).out; });
  if (detail::contains(said, "from the cache")) throw std::runtime_error("an edited kernel came from the cache");
  return seconds;
}

}  // namespace

void edit_loop() {
  std::vector<double> bare;
  std::vector<double> cold;
  std::vector<double> first;
  std::vector<double> later;
  for (int session = 0; session < sessions; ++session) {
    const test::Scratch folder;
    bare.push_back(first_bare_compile(write_cub_sum(folder)));
    cold.push_back(seconds_for_edit(folder, 0));
    first.push_back(seconds_for_edit(folder, 1));
    for (int edit = 2; edit <= last_edit; ++edit) later.push_back(seconds_for_edit(folder, edit));
  }

  const auto result = [&](std::string label, const std::vector<double>& samples, std::optional<double> target) {
    return Result{.label = std::move(label),
                  .seconds = median(samples),
                  .ratio = median(samples) / median(cold),
                  .target = target};
  };
  const std::vector<Result> results{
      result("cukload compile, with an empty cache", cold, {}), result("after the first edit", first, {}),
      result("after each later edit", later, 1.0 / 5), result("opening bare NVRTC and compiling", bare, {})};
  print_results(results, milliseconds);
}

}  // namespace cukload::benchmarks
