#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"

#include <sys/resource.h>

namespace cukload::benchmarks {
namespace {

/// Unlike wall time, this hardly grows when the machine is busy.
double cpu_seconds_of_children() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

double seconds_to_include(const std::vector<std::string>& headers) {
  const test::Scratch scratch;
  std::string code;
  for (const std::string& header : headers) code += "#include <" + header + ">\n";
  // The compiler may really be ccache.
  const detail::Command command{.words = {CUKLOAD_CXX, "-std=c++20", "-O2", "-I", test::project_file("src"), "-c",
                                          scratch.write("includes.cpp", code), "-o", scratch / "includes.o"},
                                .environment = {"CCACHE_DISABLE=1"}};
  const double before = cpu_seconds_of_children();
  run_checked(command);
  return cpu_seconds_of_children() - before;
}

}  // namespace

void header_time() {
  constexpr int rounds = 7;
  const std::vector<Contender> contenders{
      {.label = "filesystem, functional, memory, string and vector",
       .sample = [] { return seconds_to_include({"filesystem", "functional", "memory", "string", "vector"}); }},
      {.label = "cukload/cukload.hpp",
       .sample = [] { return seconds_to_include({"cukload/cukload.hpp"}); },
       .target = 1.5}};
  print_results(interleave(contenders, rounds), milliseconds);
}

}  // namespace cukload::benchmarks
