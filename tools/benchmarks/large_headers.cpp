#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/bare_nvrtc.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "support/text.hpp"
#include "support/toolkit/toolkit.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace cukload::benchmarks {
namespace {

namespace fs = std::filesystem;

/// A source that begins with large headers, and whose last line takes a number.
struct LargeSource {
  std::string label;
  std::string code;
  fs::path folder;

  [[nodiscard]] std::string version(int number) const { return fmt::format("{}{};\n}}\n", code, number); }
};

void compile_expecting(const Compiler& compiler, const std::string& code, const CompileOptions& options, CacheUse use) {
  if (compiler.compile(Source::text("large.cu", code), options).origin().cache != use)
    throw std::runtime_error(fmt::format("a compile wasn't a {}", to_string(use)));
}

void measure_new_functions(const LargeSource& source, const Compiler& compiler, const CompileOptions& options) {
  const BareNvrtc bare;
  if (!bare.reserve_pch_heap()) {
    print_skipped(source.label + ": a new function", "this NVRTC has no precompiled headers");
    return;
  }
  const test::Scratch headers;
  const std::vector<std::string> words{"--pch", "--pch-dir=" + headers.path().string(), "-default-device",
                                       "--device-int128", "-I" + source.folder.string()};
  int number = 0;
  const auto through_nvrtc = [&] { static_cast<void>(bare.compile("large.cu", source.version(++number), words)); };
  const auto through_library = [&] { compile_expecting(compiler, source.version(++number), options, CacheUse::miss); };
  const std::vector<Contender> contenders{{.label = source.label + ": a new function, bare NVRTC with --pch",
                                           .sample = [&] { return seconds_for(through_nvrtc); }},
                                          {.label = source.label + ": a new function, cukload",
                                           .sample = [&] { return seconds_for(through_library); },
                                           .target = 1.1}};
  print_results(interleave(contenders, 11), milliseconds);
}

/// Returns the compile's time, and then the median time of a hit in memory.
std::pair<double, double> compile_and_hit(const LargeSource& source, const Compiler& compiler,
                                          const CompileOptions& options) {
  const double compile = seconds_for([&] { compile_expecting(compiler, source.version(0), options, CacheUse::miss); });
  std::vector<double> hits(21);
  for (double& hit : hits)
    hit = seconds_for([&] { compile_expecting(compiler, source.version(0), options, CacheUse::hit); });
  return {compile, median(hits)};
}

void measure_own_cccl() {
  const test::Scratch copy;
  const fs::path original = detail::find_toolkit({}).include_dirs.back();
  for (const char* part : {"cub", "cuda", "thrust"})
    fs::copy(original / part, copy / part, fs::copy_options::recursive);
  const LargeSource source{.label = "an own CCCL",
                           .code = R"(#include <cub/block/block_reduce.cuh>
#pragma nv_hdrstop
extern "C" __global__ void sum(const float* in, float* out) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage storage;
  out[threadIdx.x] = Reduce(storage).Sum(in[threadIdx.x]) + )",
                           .folder = copy.path()};

  const test::Scratch cache;
  const Compiler compiler({.cache_dir = cache.path(), .system_include_dirs = {copy.path()}});
  const auto [compile, hit] = compile_and_hit(source, compiler, {});
  measure_new_functions(source, compiler, {});
  // Until a file is two seconds old, its times can't vouch for it, so the first hits above read every header.
  const double later_hit =
      median({seconds_for([&] { compile_expecting(compiler, source.version(0), {}, CacheUse::hit); }),
              seconds_for([&] { compile_expecting(compiler, source.version(0), {}, CacheUse::hit); }),
              seconds_for([&] { compile_expecting(compiler, source.version(0), {}, CacheUse::hit); })});
  print_results(
      std::array{Result{.label = "an own CCCL: a compile", .seconds = compile},
                 Result{.label = "an own CCCL: a hit just after copying it", .seconds = hit, .ratio = hit / compile},
                 Result{.label = "an own CCCL: a later hit",
                        .seconds = later_hit,
                        .ratio = later_hit / compile,
                        .target = faster_by(100)}},
      milliseconds);
}

void measure_cute(const fs::path& folder) {
  const LargeSource source{.label = "CuTe",
                           .code = R"(#include <cute/tensor.hpp>
#pragma nv_hdrstop
extern "C" __global__ void fill(float* out) {
  auto tensor = cute::make_tensor(cute::make_gmem_ptr(out), cute::make_layout(cute::Shape<cute::_4, cute::_8>{}));
  tensor(threadIdx.x % 4, threadIdx.x / 4) = )",
                           .folder = folder};

  const test::Scratch cache;
  const Compiler compiler({.cache_dir = cache.path()});
  // The baseline's target too: left to itself, cukload would choose sm_90a for these headers.
  const CompileOptions options{.targets = {std::string(default_gpu)}, .include_dirs = {folder}};
  const double hit = compile_and_hit(source, compiler, options).second;
  print_time("CuTe: a hit in memory", hit, milliseconds, hit <= 0.01 ? "at most 10 ms: met" : "at most 10 ms: MISSED");
  measure_new_functions(source, compiler, options);
}

}  // namespace

void large_headers() {
  measure_own_cccl();
  if (const std::optional<std::string> folder = detail::environment("CUKLOAD_CUTLASS")) {
    measure_cute(*folder);
  } else {
    print_skipped("CuTe", "CUKLOAD_CUTLASS doesn't name CUTLASS's include folder");
  }
}

}  // namespace cukload::benchmarks
