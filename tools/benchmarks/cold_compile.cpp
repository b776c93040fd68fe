#include <cukload/compile.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/bare_nvrtc.hpp"
#include "benchmarks/harness/first_compile.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "support/os/file.hpp"

#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr int compile_rounds = 21;
constexpr double compile_target = 1.1;

void measure_first(const std::filesystem::path& file) {
  const std::vector<Contender> contenders{
      {.label = "a process's first: bare NVRTC", .sample = [&] { return first_bare_compile(file); }},
      {.label = "a process's first: cukload, with an empty cache",
       .sample = [&] { return first_library_compile(file, test::Scratch().path(), CacheUse::miss); },
       .target = compile_target}};
  print_results(interleave(contenders, compile_rounds), milliseconds);
}

void measure_later(const std::filesystem::path& file) {
  const test::Scratch cache;
  const Compiler compiler({.cache_dir = cache.path()});
  const BareNvrtc bare;
  int variant = 0;
  const auto new_defines = [&] { return std::vector{"VARIANT=" + std::to_string(++variant)}; };
  const auto through_nvrtc = [&] { static_cast<void>(bare.compile(file, new_defines())); };
  const auto through_library = [&] {
    const Image image = compiler.compile(file, {.defines = new_defines()});
    if (image.origin().cache != CacheUse::miss) throw std::runtime_error("a cold compile wasn't a miss");
  };
  const std::vector<Contender> contenders{
      {.label = "a later one: bare NVRTC", .sample = [&] { return seconds_for(through_nvrtc); }},
      {.label = "a later one: cukload, missing and storing",
       .sample = [&] { return seconds_for(through_library); },
       .target = compile_target}};
  print_results(interleave(contenders, compile_rounds), milliseconds);
}

/// Each kernel has a text of its own, as those of an engine do.
void measure_new_kernels(const std::filesystem::path& file) {
  const test::Scratch cache;
  const Compiler compiler({.cache_dir = cache.path()});
  const BareNvrtc bare;
  const std::string code = detail::read_file(file);
  int version = 0;
  const auto new_code = [&] { return code + "// " + std::to_string(++version) + '\n'; };
  const auto through_library = [&] {
    const Image image = compiler.compile(Source::text("new.cu", new_code()));
    if (image.origin().cache != CacheUse::miss) throw std::runtime_error("a new kernel wasn't a miss");
  };
  const std::vector<Contender> contenders{
      {.label = "a new kernel: bare NVRTC",
       .sample = [&] { return seconds_for([&] { static_cast<void>(bare.compile("new.cu", new_code(), {})); }); }},
      {.label = "a new kernel: cukload", .sample = [&] { return seconds_for(through_library); }, .target = 0.75}};
  print_results(interleave(contenders, 2 * compile_rounds), milliseconds);
}

}  // namespace

void cold_compile() {
  const std::filesystem::path file = test::project_file("kernels/vadd.cu");
  measure_first(file);
  measure_later(file);
  measure_new_kernels(file);
}

}  // namespace cukload::benchmarks
