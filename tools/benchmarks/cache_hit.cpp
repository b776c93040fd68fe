#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/first_compile.hpp"
#include "benchmarks/harness/report.hpp"
#include "benchmarks/harness/sources.hpp"

namespace cukload::benchmarks {
namespace {

void measure(const std::string& kernel, const std::filesystem::path& file, double speed_up, int rounds) {
  const test::Scratch cache;
  static_cast<void>(first_library_compile(file, cache.path(), CacheUse::miss));
  const std::vector<Contender> contenders{
      {.label = kernel + ": opening bare NVRTC and compiling", .sample = [&] { return first_bare_compile(file); }},
      {.label = kernel + ": a hit on the disk",
       .sample = [&] { return first_library_compile(file, cache.path(), CacheUse::hit); },
       .target = 1 / speed_up}};
  print_results(interleave(contenders, rounds), milliseconds);
}

}  // namespace

void cache_hit() {
  const test::Scratch folder;
  measure("vadd", write_vadd(folder), 10, 11);
  measure("a CUB kernel", write_cub_sum(folder), 200, 3);
}

}  // namespace cukload::benchmarks
