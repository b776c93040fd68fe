#include <cukload/error.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"

namespace cukload::benchmarks {
namespace {

constexpr int process_rounds = 11;
constexpr int slow_runs = 3;

// As entries of a command's environment.
constexpr const char* default_connections = "CUDA_DEVICE_MAX_CONNECTIONS";
constexpr const char* one_connection = "CUDA_DEVICE_MAX_CONNECTIONS=1";

bool has_cupy() {
  try {
    const std::string probe = "import importlib.util, sys; sys.exit(importlib.util.find_spec('cupy') is None)";
    return detail::run_process({.words = {"python3", "-c", probe}}).status == 0;
  } catch (const Error&) {
    return false;  // There is no Python either.
  }
}

double seconds_for_cupy() {
  const test::Scratch caches;
  return seconds_to_run({.words = {"python3", baseline_file("vadd_cupy.py"), test::project_file("kernels/vadd.cu")},
                         .environment = {default_connections, "CUPY_CACHE_DIR=" + (caches / "cupy").string(),
                                         "CUDA_CACHE_PATH=" + (caches / "driver").string()}});
}

}  // namespace

void whole_process() {
  if (!has_nvcc()) {
    print_skipped("a prebuilt nvcc program, the baseline", "there is no nvcc");
    return;
  }
  const test::Scratch scratch;
  const detail::Command build = nvcc_command("vadd_program.cu", scratch / "vadd");
  const detail::Command prebuilt{.words = {scratch / "vadd"}, .environment = {default_connections}};
  const detail::Command prebuilt_tuned{.words = prebuilt.words, .environment = {one_connection}};
  const detail::Command from_source{
      .words = {test::built_file("bin/cukload"), "run", test::project_file("kernels/vadd.cu"), "--no-cache"},
      .environment = {default_connections}};
  run_checked(build);

  const std::vector<Contender> contenders{
      {.label = "a prebuilt nvcc program", .sample = [&] { return seconds_to_run(prebuilt); }},
      {.label = "cukload run kernels/vadd.cu --no-cache",
       .sample = [&] { return seconds_to_run(from_source); },
       .target = 0.85},
      {.label = std::string("the nvcc program with ") + one_connection,
       .sample = [&] { return seconds_to_run(prebuilt_tuned); }}};
  const std::vector<Result> results = interleave(contenders, process_rounds);
  print_results(results, milliseconds);

  const Contender build_and_run{.label = "nvcc, then its program", .sample = [&] {
                                  const double building = seconds_to_run(build);
                                  return building + seconds_to_run(prebuilt);
                                }};
  print_result(sample_apart(build_and_run, slow_runs, results.front()), milliseconds);

  const Contender cupy{.label = "CuPy with an empty cache", .sample = seconds_for_cupy};
  if (has_cupy()) {
    print_result(sample_apart(cupy, slow_runs, results.front()), milliseconds);
  } else {
    print_skipped(cupy.label, "python3 has no CuPy");
  }

  print_quoted("One run of cukload", run_checked(from_source).out);
}

}  // namespace cukload::benchmarks
