// Runs each benchmark in a process of its own, so that none inherits another's driver, context or caches.

#include <cukload/device_info.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/first_compile.hpp"
#include "benchmarks/harness/programs.hpp"
#include "harness/paths.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>

namespace cukload::benchmarks {
namespace {

enum class Driver { none, real, stand_in };

struct Benchmark {
  std::string_view name;
  std::string_view about;
  Driver driver;
  void (*run)();
};

constexpr std::array every_benchmark{
    Benchmark{"whole_process", "kernels/vadd.cu from start to exit", Driver::real, whole_process},
    Benchmark{"launch", "the host's time for a launch with four arguments", Driver::real, launch},
    Benchmark{"tma_pipeline", "1 GiB scaled through TMA, in bytes read and written", Driver::real, tma_pipeline},
    Benchmark{"launch_overhead", "that launch over a driver that does nothing", Driver::stand_in, launch_overhead},
    Benchmark{"copies", "uploads and downloads from 4 KiB to 1 GiB", Driver::real, copies},
    Benchmark{"pinned_pool", "taking 4 MiB of pinned memory", Driver::real, pinned_pool},
    Benchmark{"warm_up", "a first launch and wait, in a new process", Driver::real, warm_up},
    Benchmark{"graph_chain", "a chain of 100 small kernels", Driver::real, graph_chain},
    Benchmark{"production_load", "10,000 requests in flight from 16 threads", Driver::real, production_load},
    Benchmark{"kernel_cache", "asking for a loaded kernel with 20 headers, and launching it", Driver::real,
              kernel_cache},
    Benchmark{"bystander", "a stream's worst wait, beside kernels of 110 ms", Driver::real, bystander},
    Benchmark{"timing_accuracy", "the median of kernels that spin for a known time", Driver::real, timing_accuracy},
    Benchmark{"tuning_sweep", "tuning 64 variants of kernels/matmul.cu from an empty cache", Driver::real,
              tuning_sweep},
    Benchmark{"watch_loop", "from saving kernels/vadd.cu to its checked result", Driver::real, watch_loop},
    Benchmark{"header_time", "the compiler's CPU time for a file of includes", Driver::none, header_time},
    Benchmark{"cache_hit", "from a source's path to its image, in a new process", Driver::none, cache_hit},
    Benchmark{"cold_compile", "kernels/vadd.cu when the cache lacks it", Driver::none, cold_compile},
    Benchmark{"whole_program", "a file with a main(), which the command gives to nvcc", Driver::none, whole_program},
    Benchmark{"edit_loop", "the whole command, as a CUB kernel's body is edited", Driver::none, edit_loop},
    Benchmark{"large_headers", "hits and new functions under CCCL's and CuTe's headers", Driver::none, large_headers},
    Benchmark{"many_variants", "64 variants of kernels/matmul.cu, with an empty cache", Driver::none, many_variants},
    Benchmark{"library_listing", "the kernels of libcusparse, for every target", Driver::none, library_listing},
    Benchmark{"scaling", "CPU time and peak memory, as an input grows tenfold", Driver::none, scaling},
};

// What this program passes to itself.
constexpr const char* name_card = "--name-card";
constexpr const char* run_here = "--run-here";

const Benchmark* find(std::string_view name) {
  const auto* found = std::ranges::find(every_benchmark, name, &Benchmark::name);
  return found == every_benchmark.end() ? nullptr : found;
}

/// Prints a benchmark's section. False if it broke; a missed target is a result like any other.
bool run_in_child(const Benchmark& benchmark) {
  detail::Command command{.words = {this_program(), run_here, std::string(benchmark.name)}};
  fmt::print("{}: {}", benchmark.name, benchmark.about);
  if (benchmark.driver == Driver::real) {
    // A process that holds the driver open may shorten its start for others, so this one never opens it.
    const detail::ProcessResult card = detail::run_process({.words = {this_program(), name_card}});
    if (card.status != 0) {
      fmt::print("\n  skipped: {}\n\n", detail::trim(card.err));
      return true;
    }
    fmt::print(", on {}", card.out);
  } else if (benchmark.driver == Driver::stand_in) {
    command.environment = {fmt::format("LD_LIBRARY_PATH={}:{}", test::built_file("tests/stand_in").string(),
                                       detail::environment("LD_LIBRARY_PATH").value_or("/usr/lib")),
                           "CUKLOAD_STAND_IN_RECORD=0"};
  }
  fmt::print("\n");
  std::fflush(stdout);

  const detail::ProcessResult result = detail::run_process(command);
  fmt::print("{}\n", result.out);
  std::fflush(stdout);
  if (result.status != 0)
    fmt::print(stderr, "{} failed with status {}: {}\n", benchmark.name, result.status, result.err);
  return result.status == 0;
}

int run(std::span<const std::string_view> words) {
  test::use_own_cache();
  if (serve_first_compile(words) || serve_first_launch(words)) return 0;
  if (words.size() == 1 && words[0] == name_card) {
    const DeviceInfo card = devices().at(0);
    fmt::print("{} ({})", card.name, card.arch);
    return 0;
  }
  if (words.size() == 2 && words[0] == run_here) {
    if (const Benchmark* benchmark = find(words[1])) {
      benchmark->run();
      return 0;
    }
  }
  if (const auto unknown = std::ranges::find(words, nullptr, find); unknown != words.end()) {
    fmt::print(stderr, "no benchmark '{}'. These exist:\n", *unknown);
    for (const Benchmark& benchmark : every_benchmark)
      fmt::print(stderr, "  {:<17} {}\n", benchmark.name, benchmark.about);
    return 2;
  }
  int status = 0;
  for (const Benchmark& benchmark : every_benchmark) {
    const bool wanted = words.empty() || std::ranges::count(words, benchmark.name) > 0;
    if (wanted && !run_in_child(benchmark)) status = 1;
  }
  return status;
}

}  // namespace
}  // namespace cukload::benchmarks

int main(int argc, char** argv) {
  try {
    return cukload::benchmarks::run(std::vector<std::string_view>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
