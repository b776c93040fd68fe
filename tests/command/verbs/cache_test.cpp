// The cache, as the command's user meets it.

#include "harness/command/machines.hpp"
#include "harness/command/project.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <future>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

/// PTX shows the value that the kernel stores.
Words to_ptx(const Words& rest = {}) {
  return joined({"compile", "kernel.cu", "-Ifirst", "-Isecond", "-arch=sm_90", "-o", "k.ptx", "--json"}, rest);
}

std::string cache_use(const Outcome& outcome) { return outcome.json()["outputs"].at(0)["cache"].text(); }

Outcome check_compile(const Project& project, std::string_view use, int value, const Words& rest = {}) {
  fs::remove(project / "k.ptx");
  const Outcome outcome = project.cukload(to_ptx(rest));
  INFO(outcome);
  CHECK_EQ(cache_use(outcome), use);
  check_contains(project.read("k.ptx"), {", " + std::to_string(value) + ';'});
  return outcome;
}

double entries(const Project& project) {
  return project.cukload({"cache", "--json"}).json()["entries"]["files"].number();
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

bool succeeds(const Words& words) {
  return run_program({.words = joined({"/bin/sh", "-c", "\"$@\"", "sh"}, words)}).status == 0;
}

TEST_CASE("an edited or shadowed header is never stale, and --verbose names it") {
  const Project project;
  check_compile(project, "miss", 11);
  check_compile(project, "hit", 11);
  project.edit_level();
  check_contains(check_compile(project, "miss", 12, {"--verbose"}).err, {"level.h"});
  project.shadow_offset();
  check_contains(check_compile(project, "miss", 22, {"--verbose"}).err, {"offset.h"});
  check_compile(project, "hit", 22);
  fs::remove(project / "first/offset.h");
  check_compile(project, "hit", 12);
}

TEST_CASE("a moved project still hits") {
  Project project;
  const auto compile = [&] {
    return cache_use(project.cukload(
        {"compile", project / "kernel.cu", "-I", project / "second", "-arch=sm_90", "-o", "k.cubin", "--json"}));
  };
  CHECK_EQ(compile(), "miss");
  project.move();
  CHECK_EQ(compile(), "hit");
}

TEST_CASE("--no-cache neither reads nor writes") {
  const Project project;
  check_compile(project, "off", 11, {"--no-cache"});
  CHECK_FALSE(fs::exists(project.cache()));
  check_compile(project, "miss", 11);
  check_compile(project, "off", 11, {"--no-cache"});
}

TEST_CASE("a hit gives names and warnings without opening NVRTC") {
  const Project project;
  project.write("k.cu", "__global__ void k(float* weights) { int spare; }\n");
  const Words words{"run", project / "k.cu"};
  const Words environment{"CUKLOAD_CACHE_DIR=" + project.cache().string(), "LD_DEBUG=files"};
  const StandInOutcome miss = on_stand_in(words, {}, environment);
  check_contains(miss.err, {"libnvrtc", "spare"});
  CHECK_FALSE(detail::contains(miss.out, "from the cache"));

  const StandInOutcome hit = on_stand_in(words, {}, environment);
  hit.expect(0, {"k(float* weights)", "from the cache"});
  check_contains(hit.err, {"libcuda", "spare"});
  CHECK_FALSE(detail::contains(hit.err, "libnvrtc"));
  CHECK_FALSE(detail::contains(hit.err, "libnvJitLink"));
}

TEST_CASE("a hit is launched in the shape that a miss was") {
  const Project project;
  project.write(
      "k.cu",
      "__global__ void k(float* out, int rows, int columns) {\n"
      "  out[(blockIdx.y * blockDim.y + threadIdx.y) * columns + blockIdx.x * blockDim.x + threadIdx.x] = 1;\n}\n");
  const Words environment{"CUKLOAD_CACHE_DIR=" + project.cache().string()};
  const Json miss = on_stand_in({"run", project / "k.cu", "--json"}, {}, environment).json();
  const Json hit = on_stand_in({"run", project / "k.cu", "--json"}, {}, environment).json();
  CHECK_EQ(hit["cache"].text(), "hit");
  CHECK_EQ(hit["compiler"].text(), "nvrtc");
  CHECK_GT(hit["grid"].at(1).number(), 1);
  for (const char* key : {"kernel", "grid", "block", "arguments"}) CHECK_EQ(hit[key].dump(), miss[key].dump());
}

TEST_CASE("PTX is assembled once") {
  const Project project;
  for (const std::string_view use : {"miss", "hit"}) {
    const Json result =
        project
            .cukload({"run", case_file("today.ptx"), "i32:zeros:1", "--dry-run", "-arch=sm_90", "--json"},
                     {"CUDA_VISIBLE_DEVICES=-1"})
            .json();
    CHECK_EQ(result["cache"].text(), use);
    CHECK_EQ(result["compiler"].dump(), "null");
    CHECK_EQ(result["kernel"]["arch"].text(), "sm_90");
  }
}

TEST_CASE("a failed link is not stored") {
  const Project project;
  const Words words{"compile", case_file("caller.cu"), "-arch=sm_90", "-o", "k.cubin"};
  project.cukload(words).expect(1, {"supplied_elsewhere"});
  CHECK_EQ(entries(project), 0);
  project.cukload(words).expect(1, {"supplied_elsewhere"});
}

TEST_CASE("32 processes on one cold key compile it once") {
  const Project project;
  std::vector<std::future<Outcome>> processes(32);
  std::ranges::generate(processes,
                        [&] { return std::async(std::launch::async, [&] { return project.cukload(to_ptx()); }); });
  std::vector<std::string> uses(processes.size());
  std::ranges::transform(processes, uses.begin(),
                         [](std::future<Outcome>& process) { return cache_use(process.get()); });
  CHECK_EQ(std::ranges::count(uses, "miss"), 1);
  CHECK_EQ(std::ranges::count(uses, "hit"), 31);
  check_contains(project.read("k.ptx"), {", 11;"});
}

TEST_CASE("ranks under mpirun compile once") {
  if (skip_if(!succeeds({"mpirun", "--version"}), "there is no mpirun")) return;
  const Project project;
  const Words permissions{"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                          "OMPI_MCA_rmaps_base_oversubscribe=1",
                          "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"};
  const Outcome ranks =
      run_program(project.command(joined({"mpirun", "-n", "4", built_file("bin/cukload")}, to_ptx()), permissions));
  INFO(ranks);
  CHECK_EQ(ranks.status, 0);
  CHECK_EQ(occurrences(ranks.out, R"("cache": "miss")"), 1);
  CHECK_EQ(occurrences(ranks.out, R"("cache": "hit")"), 3);
}

TEST_CASE("a damaged entry is a miss, and is replaced") {
  const Project project;
  check_compile(project, "miss", 11);
  for (const bool cut : {true, false}) {
    for (const auto& entry : fs::recursive_directory_iterator(project.cache())) {
      if (!entry.is_regular_file() || entry.file_size() == 0) continue;
      std::string bytes = detail::read_file(entry.path());
      bytes[bytes.size() / 2] ^= 1;
      if (cut) bytes.resize(bytes.size() / 2);
      detail::write_file(entry.path(), bytes);
    }
    check_compile(project, "miss", 11);
    check_compile(project, "hit", 11);
  }
}

TEST_CASE("a cache that can't be written gives one warning") {
  const Project project;
  const fs::path below_a_file = project / "level.h/cache";
  const Outcome outcome =
      project.cukload({"compile", case_file("names.cu"), case_file("globals.cu"), "-arch=sm_90", "--out-dir", "out"},
                      {"CUKLOAD_CACHE_DIR=" + below_a_file.string()});
  outcome.expect(0, {"names.cubin", "globals.cubin"});
  CHECK_MESSAGE(occurrences(outcome.err, below_a_file.string()) == 1, outcome);
}

TEST_CASE("a read-only cache still serves hits") {
  Words cukload{built_file("bin/cukload")};
  // Permissions bind root only once it has given up the right to override them.
  if (::geteuid() == 0)
    cukload = joined({"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"}, cukload);
  if (skip_if(!succeeds(joined(cukload, {"--help"})), "nothing is read-only for this user")) return;
  const Project project;
  check_compile(project, "miss", 11);
  REQUIRE(succeeds({"chmod", "-R", "a-w", project.cache()}));
  const Outcome hit = run_program(project.command(joined(cukload, to_ptx())));
  project.edit_level();
  const Outcome miss = run_program(project.command(joined(cukload, to_ptx())));
  REQUIRE(succeeds({"chmod", "-R", "u+w", project.cache()}));
  CHECK_EQ(cache_use(hit), "hit");
  CHECK_EQ(hit.json()["outputs"].at(0)["warnings"].dump(), "[]");
  CHECK_EQ(cache_use(miss), "miss");
  check_contains(project.read("k.ptx"), {", 12;"});
  CHECK_EQ(entries(project), 1);
}

TEST_CASE("cukload cache shows, prunes and clears, and leaves other files alone") {
  const Project project;
  CHECK_EQ(entries(project), 0);
  check_compile(project, "miss", 11);
  detail::write_file(project.cache() / "notes.txt", "mine");
  project.cukload({"cache"}).expect(0, {project.cache().string(), "1 file"});
  CHECK_EQ(project.cukload({"cache", "prune", "--json"}).json()["removed"]["files"].dump(), "0");
  project.cukload({"cache", "prune"}, {"CUKLOAD_CACHE_SIZE=1"}).expect(0, {"Removed 1 file"});

  check_compile(project, "miss", 11);
  const Json cleared = project.cukload({"cache", "clear", "--json"}).json();
  CHECK_EQ(cleared["removed"]["files"].dump(), "1");
  CHECK_EQ(cleared["bytes"].dump(), "0");
  CHECK_EQ(detail::read_file(project.cache() / "notes.txt"), "mine");
  project.cukload({"cache", "claer"}).expect(2, {"claer", "clear"});
  project.cukload({"cache"}, {"CUKLOAD_CACHE_SIZE=plenty"}).expect(2, {"CUKLOAD_CACHE_SIZE", "plenty"});
}

TEST_CASE("the GPU's architecture is remembered until something could have changed it") {
  const Project project;
  const auto target = [&](const std::string& devices, const Words& rest, const Words& environment) {
    return on_stand_in(joined({"inspect", "globals.cu", "--json"}, rest), {"DEVICES=" + devices},
                       joined({"CUKLOAD_CACHE_DIR=" + project.cache().string(), "CUDA_VISIBLE_DEVICES"}, environment))
        .json()["targets"]
        .at(0)
        .text();
  };
  CHECK_EQ(target("none", {}, {}), "sm_90");
  CHECK_EQ(target("sm_86,sm_89", {}, {}), "sm_86");
  // No real GPU changes like this, so the old answer shows that the driver wasn't asked.
  CHECK_EQ(target("sm_80,sm_89", {}, {}), "sm_86");
  CHECK_EQ(target("sm_80,sm_89", {"--no-cache"}, {}), "sm_80");
  CHECK_EQ(target("sm_80,sm_89", {"--device", "1"}, {}), "sm_89");
  CHECK_EQ(target("sm_80", {}, {"CUDA_VISIBLE_DEVICES=1"}), "sm_80");
  CHECK_EQ(target("none", {}, {"CUDA_VISIBLE_DEVICES="}), "sm_90");
}

}  // namespace
}  // namespace cukload::test
