#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/launch_rig.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"

namespace cukload::benchmarks {
namespace {

// A batch that filled the driver's queue would measure the GPU, not the host.
constexpr int launches_in_a_round = 100;
constexpr int launch_rounds = 1001;
constexpr double launch_target = 1.02;

Contender with_target(Contender contender) {
  contender.target = launch_target;
  return contender;
}

}  // namespace

void launch() {
  LaunchRig rig(launches_in_a_round);
  std::vector contenders{rig.bare(),
                         with_target(rig.checked()),
                         with_target(rig.checked_without_context()),
                         rig.checked_cover(),
                         rig.bare_without_context(),
                         rig.bare_packed(),
                         rig.bare_extended(),
                         {.label = "the baseline again, to show the noise", .sample = rig.bare().sample}};
  const test::Scratch scratch;
  if (has_nvcc()) {
    run_checked(nvcc_command("chevrons.cu", scratch / "chevrons.so", {"-shared", "-Xcompiler", "-fPIC"}));
    contenders.push_back(rig.chevrons(scratch / "chevrons.so"));
  }
  for (const Contender& contender : contenders) rig.verify(contender);

  print_results(interleave(contenders, launch_rounds), nanoseconds);
  if (!has_nvcc()) print_skipped("<<<>>>", "there is no nvcc");
  print_must_be_zero("heap allocations in cukload's launches", rig.checked_allocations());
}

}  // namespace cukload::benchmarks
