// `--against` on a real GPU, and the command that a fault's message gives.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"
#include "support/text.hpp"

#include <future>

namespace cukload::test {
namespace {

/// Whether each reference agreed, after checking that the planted one failed the run.
std::string agreement(const Words& words) {
  const Outcome outcome = run_cukload(joined({"run", project_file("tests/gpu/versions.cu"), "--json"}, words));
  INFO(outcome);
  const Json result = outcome.json(1);
  CHECK_EQ(result["error"]["code"].text(), "check_failed");
  Words verdicts;
  for (const Json& reference : result["against"].items()) verdicts.push_back(reference["agrees"].dump());
  return detail::join(verdicts, " ");
}

TEST_CASE("against: a right softmax agrees; a wrong one and a short grid don't") {
  CHECK_EQ(agreement({"-k", "softmax_by_thread", "zeros:64x100", "randn:64x100", "64", "100", "--grid", "2", "--block",
                      "32", "--against", "softmax_by_warp<16> --grid rows", "--against",
                      "softmax_by_warp<8> --grid rows", "--against", "softmax_by_warp<16>"}),
           "true false false");
}

TEST_CASE("against: float products check a half one, and a tiled one that drops a tile fails") {
  CHECK_EQ(agreement({"-k", "product<__half>", "zeros:64x64", "rand:64x64", "rand:64x64", "64", "--grid", "4,4",
                      "--block", "16,16", "--against", "product<float>", "--against",
                      "tiled_product<8, 0> --grid 8,8 --block 8,8", "--against", "tiled_product<16, 1>"}),
           "true true false");
}

TEST_CASE("against: the sanitizer's command finds the line of a fault, and of a write to a guard zone") {
  const Scratch scratch;
  const auto file = scratch.write("it's wrong.cu",
                                  "__global__ void sound(int* out, long long at) { out[0] = 1; }\n"
                                  "__global__ void stray(int* out, long long at) { out[at] = 1; }\n");
  const auto in_shell = [&](const std::string& line) {
    return run_program(
        {.words = {"/bin/sh", "-c", line},
         .environment = {"CUKLOAD_CACHE_DIR=" + (scratch / "cache").string(),
                         "PATH=" + nvcc().parent_path().string() + ':' + detail::environment("PATH").value_or("")}});
  };
  const bool has_sanitizer = in_shell("command -v compute-sanitizer").status == 0;
  if (!has_sanitizer) report_skip("compute-sanitizer is neither beside nvcc nor on PATH");

  std::vector<std::future<Outcome>> sanitized;
  for (const char* at : {"4", "1099511627776"}) {
    const Outcome fault =
        run_cukload({"run", file, "-k", "sound", "zeros:4", at, "--grid", "1", "--block", "1", "--against", "stray"});
    fault.expect(1, {"in the reference stray", "compute-sanitizer"});
    const std::size_t start = fault.err.find("run:\n");
    if (!has_sanitizer || start == std::string::npos) continue;
    sanitized.push_back(std::async(std::launch::async, in_shell, fault.err.substr(start + 5)));
  }
  for (auto& run : sanitized) {
    const Outcome outcome = run.get();
    INFO(outcome);
    check_contains(outcome.out, {"memcheck, in the reference stray: a write", "wrong.cu:2"});
  }
}

}  // namespace
}  // namespace cukload::test
