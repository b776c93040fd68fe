#include <cukload/compile.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/bare_nvrtc.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "support/os/threads.hpp"

#include <fmt/core.h>

#include <future>
#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr int variants = 64;
constexpr int stated_cores = 16;

std::filesystem::path matmul() { return test::project_file("kernels/matmul.cu"); }

/// Tiles from 17 to 32, in four versions each.
std::vector<std::string> defines_of(int variant) {
  return {fmt::format("TILE={}", 17 + variant % 16), fmt::format("VERSION={}", variant / 16)};
}

/// With an empty cache, and no worker started yet.
double seconds_on_workers(int workers) {
  const test::Scratch cache;
  const Compiler compiler({.cache_dir = cache.path(), .workers = workers});
  std::vector<CompileJob> jobs;
  jobs.reserve(variants);
  for (int variant = 0; variant < variants; ++variant) jobs.push_back({matmul(), {.defines = defines_of(variant)}});
  return seconds_for([&] {
    for (const PendingImage& pending : compiler.compile_all(jobs)) {
      if (pending.get().origin().cache != CacheUse::miss) throw std::runtime_error("a variant wasn't compiled");
    }
  });
}

double seconds_on_threads() {
  const BareNvrtc bare;
  const auto compile_share = [&](int first) {
    for (int variant = first; variant < variants; variant += stated_cores) {
      static_cast<void>(bare.compile(matmul(), defines_of(variant)));
    }
  };
  return seconds_for([&] {
    std::vector<std::future<void>> threads;
    threads.reserve(stated_cores);
    for (int first = 0; first < stated_cores; ++first)
      threads.push_back(std::async(std::launch::async, compile_share, first));
    for (std::future<void>& thread : threads) thread.get();
  });
}

}  // namespace

void many_variants() {
  const auto cores = static_cast<int>(detail::usable_cores());
  const Result one{.label = "compile_all on one worker",
                   .seconds = median({seconds_on_workers(1), seconds_on_workers(1)})};
  print_results({&one, 1}, milliseconds);

  const Contender all{.label = fmt::format("compile_all on {} cores", cores),
                      .sample = [] { return seconds_on_workers(0); },
                      .target = cores >= stated_cores ? std::optional(1.0 / 12) : std::nullopt};
  print_result(sample_apart(all, 3, one), milliseconds);
  if (!all.target) print_skipped("the target of 12 x faster", fmt::format("it takes {} cores", stated_cores));

  const Contender threads{.label = fmt::format("bare NVRTC on {} threads", stated_cores), .sample = seconds_on_threads};
  print_result(sample_apart(threads, 1, one), milliseconds);
}

}  // namespace cukload::benchmarks
