// Files that were written for nvcc give nvcc's values, whichever compiler takes them.

#include "harness/command/outcome.hpp"

namespace cukload::test {
namespace {

/// Checks all the values of `out`, and returns what the command printed with NVRTC.
Json check_values(const Words& words, std::string_view values) {
  const auto run_with = [&](const std::string& compiler) {
    const Outcome outcome =
        run_cukload(joined(joined({"run"}, words), {"--compiler", compiler, "--print", "out", "--json"}));
    INFO(outcome);
    Json result = outcome.json();
    CHECK_EQ(result["compiler"].text(), compiler);
    CHECK_EQ(result["buffers"].named("out")["values"].dump(), values);
    return result;
  };
  static_cast<void>(run_with("nvcc"));
  return run_with("nvrtc");
}

Words on_four_threads(const std::string& file) { return {file, "zeros:4", "--grid", "1", "--block", "4"}; }

TEST_CASE("a whole program's kernel runs, and its main doesn't") {
  const Json result = check_values(on_four_threads("whole_program.cu"), "[0,1,4,9]");
  CHECK_EQ(result["output"].text(), "");
  check_contains(result["notes"].dump(), {"main()"});
}

TEST_CASE("by default a whole program goes to nvcc, and code for NVRTC runs as it is written") {
  const auto values_of = [](const Words& words, std::string_view compiler) {
    const Json result = run_cukload(joined(joined({"run"}, words), {"--print", "out", "--json"})).json();
    CHECK_EQ(result["compiler"].text(), compiler);
    return result["buffers"].named("out")["values"].dump();
  };
  CHECK_EQ(values_of(on_four_threads("whole_program.cu"), "nvcc"), "[0,1,4,9]");
  for (const std::string name : {"rtc_branch", "rtc_only", "int128", "own_is_same", "own_constants"})
    CHECK_EQ(values_of({"for_nvrtc/" + name + ".cu", "zeros:1"}, "nvrtc"), "[7919]");
  CHECK_EQ(values_of({"library/dependent_launch.cu", "zeros:1", "--dependent"}, "nvrtc"), "[1]");
  CHECK_EQ(values_of({"parity/null.cu", "zeros:2", "--grid", "1", "--block", "1", "-gencode",
                      "arch=compute_80,code=compute_80"},
                     "nvrtc"),
           "[2,8]");
}

TEST_CASE("a kernel calls a helper that has no annotation") {
  check_values(on_four_threads("plain_helper.cu"), "[0,1,8,27]");
}

TEST_CASE("a template that host code launches runs with no -k") {
  check_values(on_four_threads("host_template.cu"), "[0,3,6,9]");
}

TEST_CASE("standard headers mix with libcu++") { check_values({"std_headers.cu", "zeros:6"}, "[255,32767,1,1,314,6]"); }

TEST_CASE("the names that nvcc supplies need no include") {
  check_values({"no_includes.cu", "zeros:3"}, R"(["inf",3.1415927,2147483648])");
}

TEST_CASE("types, overloads and macros are the host's") {
  check_values({"same_as_nvcc.cu", "zeros:5"}, "[1,8,8,785,1]");
}

}  // namespace
}  // namespace cukload::test
