// Everything that ships as an example, under compute-sanitizer's memcheck.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"
#include "support/text.hpp"

#include <future>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

constexpr int found_errors = 86;

std::optional<fs::path> find_sanitizer() {
  const std::string folders = nvcc().parent_path().string() + ':' + detail::environment("PATH").value_or("");
  for (const std::string_view folder : detail::split(folders, ':')) {
    std::error_code ignored;
    if (fs::path program = fs::path(folder) / "compute-sanitizer"; fs::exists(program, ignored)) return program;
  }
  return std::nullopt;
}

std::vector<Words> examples() {
  std::vector<Words> commands;
  for (const char* folder : {"kernels", "ptx"}) {
    for (const auto& entry : fs::directory_iterator(project_file(folder))) {
      commands.push_back({built_file("bin/cukload"), "run", entry.path(), "--timeout", "60"});
    }
  }
  for (const auto& entry : fs::directory_iterator(project_file("tools/examples"))) {
    if (!entry.is_directory()) continue;
    const fs::path program = built_file("examples") / entry.path().filename();
    if (skip_if(program.filename() == "cuda_runtime" && !fs::exists(program), "there is no libcudart")) continue;
    Words& words = commands.emplace_back(Words{program});
    if (entry.path().filename() == "fused_elementwise") words.insert(words.end(), {"square", "negate"});
  }
  return commands;
}

TEST_CASE("memcheck finds no error in any example, and finds a planted one") {
  const auto sanitizer = find_sanitizer();
  if (!sanitizer) {
    report_skip("compute-sanitizer is neither beside nvcc nor on PATH");
    return;
  }
  const Scratch scratch;
  const auto start = [&](const Words& words) {
    const detail::Command command{
        .words = joined({*sanitizer, "--tool", "memcheck", "--target-processes", "application-only", "--error-exitcode",
                         std::to_string(found_errors)},
                        words),
        .environment = {"CUKLOAD_CACHE_DIR=" + (scratch / "cache").string()},
        .folder = project_file("")};
    return std::async(std::launch::async, [command] { return run_program(command); });
  };
  // It writes just beyond the command's own guard zone of 64 KiB.
  const auto planted = scratch.write("planted.cu", "__global__ void planted(int* out) { out[16384 + 8] = 1; }\n");
  auto faulty = start({built_file("bin/cukload"), "run", planted, "zeros:4", "--grid", "1", "--block", "1"});
  std::vector<std::future<Outcome>> sound;
  for (const Words& words : examples()) sound.push_back(start(words));

  for (auto& run : sound) run.get().expect(0, {"ERROR SUMMARY: 0 errors"});
  const Outcome outcome = faulty.get();
  INFO(outcome);
  CHECK_NE(outcome.status, 0);
  check_contains(outcome.out, {"Invalid __global__ write of size 4", "planted"});
}

}  // namespace
}  // namespace cukload::test
