// What cached, linked and precompiled code computes on a real GPU.

#include "harness/command/project.hpp"
#include "harness/toolkit.hpp"

namespace cukload::test {
namespace {

/// Runs one thread, and checks what the cache did and what the kernel left in its first buffer.
Json check_run(const Project& project, const Words& words, std::string_view use, std::string_view values) {
  const Outcome outcome = project.cukload(joined(joined({"run"}, words), {"--grid", "1", "--block", "1", "--json"}));
  INFO(outcome);
  const Json result = outcome.json();
  CHECK_EQ(result["cache"].text(), use);
  CHECK_EQ(result["buffers"].at(0)["first"].dump(), values);
  return result;
}

TEST_CASE("stale_header") {
  const Project project;
  const Words words{"kernel.cu", "zeros:1", "-I", "first", "-I", "second"};
  check_run(project, words, "miss", "[11]");
  check_run(project, words, "hit", "[11]");
  project.edit_level();
  check_run(project, words, "miss", "[12]");
  project.shadow_offset();
  check_run(project, words, "miss", "[22]");
  check_run(project, words, "hit", "[22]");
}

TEST_CASE("globals.cu, with LTO") {
  const Project project;
  const Words words{case_file("globals.cu"), "zeros:1", "--lto"};
  const Json result = check_run(project, joined(words, {"--set", "step=9", "--print", "last_status"}), "miss", "[9]");
  CHECK_EQ(result["buffers"].named("last_status")["values"].dump(), "[77]");
  check_run(project, words, "hit", "[3]");
}

TEST_CASE("caller.cu") {
  const Project project;
  const Words alone{case_file("caller.cu"), "zeros:1"};
  project.cukload(joined({"run"}, alone)).expect(1, {"supplied_elsewhere"});
  CHECK_EQ(project.cukload({"cache", "--json"}).json()["entries"]["files"].dump(), "0");
  const Words linked = joined(alone, {"--link", case_file("callee.cu")});
  for (const Words& words : {linked, joined(linked, {"--lto"})}) {
    check_run(project, words, "miss", "[34]");
    check_run(project, words, "hit", "[34]");
  }
}

TEST_CASE("assembled PTX is cached") {
  const Project project;
  for (const char* use : {"miss", "hit"}) check_run(project, {case_file("today.ptx"), "i32:zeros:1"}, use, "[21]");
}

TEST_CASE("whatever compile writes runs") {
  const Project project;
  const Words compile{"compile", "kernel.cu", "-I", "second", "-o"};
  for (const auto& [file, use] :
       {std::pair{"k.cubin", "off"}, {"k.fatbin", "off"}, {"k.ptx", "miss"}, {"k.ltoir", "miss"}}) {
    if (std::string_view(file).ends_with(".fatbin") && skip_without_nvfatbin()) continue;
    project.cukload(joined(compile, {file})).expect(0);
    check_run(project, {file, "i32:zeros:1"}, use, "[11]");
  }
}

TEST_CASE("each edit of a CUB kernel shows, once its headers are precompiled too") {
  const Project project;
  for (const std::string value : {"1", "2", "3", "4"}) {
    project.write("sum.cu",
                  "#include <cub/block/block_reduce.cuh>\n"
                  "__global__ void sum(int* out) { *out = cub::BlockReduce<int, 1>().Sum(" +
                      value + "); }\n");
    check_run(project, {"sum.cu", "zeros:1"}, "miss", '[' + value + ']');
  }
}

}  // namespace
}  // namespace cukload::test
