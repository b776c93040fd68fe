// cukload_embed in a user's CMake project, and the examples on the stand-in driver.

#include "harness/command/outcome.hpp"
#include "harness/toolkit.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

Outcome cmake(const Words& words) { return run_program({.words = joined({CUKLOAD_CMAKE}, words)}); }

Outcome on_stand_in(const Words& words, const Words& environment = {}) {
  const std::string libraries =
      built_file("tests/stand_in").string() + ':' + detail::environment("LD_LIBRARY_PATH").value_or("/");
  return run_program({.words = words, .environment = joined({"LD_LIBRARY_PATH=" + libraries}, environment)});
}

std::string start_of_project(const std::string& languages) {
  return "cmake_minimum_required(VERSION 3.25)\nproject(user " + languages + ")\n";
}

std::string import_cukload() { return "include([[" + built_file("tests/cmake/built.cmake").string() + "]])\n"; }

constexpr std::string_view program = R"(
#include <cukload/device.hpp>
#include <embedded/my_kernel.hpp>
#include <user/gpu/built.hpp>
#include <fstream>
#include <iostream>

void show(const cukload::Module& module) {
  const cukload::KernelInfo& kernel = module.image().kernel("k<int, 7>");
  std::cout << kernel.signature() << ' ' << kernel.max_threads << '\n';
}

int main(int argc, char** argv) {
  const cukload::Device gpu;
  show(gpu.load(user::gpu::built()));
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find("libnvrtc") != std::string::npos) return 1;
  }
  if (argc == 1) return 0;
  show(gpu.load(embedded::my_kernel()));
  std::ofstream(argv[1]) << embedded::my_kernel().code();
})";

/// A kernel whose launch bound is 1000 less than LEVEL, STEP and EXTRA together, after a megabyte of awkward comment.
std::string kernel_text() {
  std::string comment =
      "/* ?\?/ ?\?= \\ \" )\" \\0 @name@ ${x} $<y> ; \t\f\1"
      "7 \xc3\xa9\xe2\x82\xac */\n";
  while (comment.size() < 1 << 20) comment += comment;
  return comment + R"(#include "outer.h"
static_assert(sizeof(WORDS) == sizeof("a b,<c>$d"));
template <class T, int N> __global__ void __launch_bounds__(LEVEL + STEP + EXTRA - 1000) k(T* out) {}
)";
}

void build_edit_and_run(const std::string& generator) {
  const Scratch scratch;
  const auto write = [&](const std::string& name, std::string_view content) {
    scratch.write("a project \xc3\xa9/" + name, content);
  };
  const fs::path source = scratch / "a project \xc3\xa9";
  const std::string build = scratch / "its build";
  write("main.cpp", program);
  write("gpu code/my kernel.cu", kernel_text());
  write("gpu code/outer.h", "#include <inner $.h>\n#include <step.h>\n");
  write("gpu code/first folder/inner $.h", "#define LEVEL 32\n");
  write("second folder/step.h", "#define STEP 1\n");
  write("CMakeLists.txt", start_of_project("CXX") + import_cukload() + R"(
add_library(headers INTERFACE)
target_include_directories(headers INTERFACE "second folder" unused)
add_executable(app main.cpp)
target_compile_options(app PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(app PRIVATE cukload::cukload)
add_subdirectory("gpu code")
)");
  write("gpu code/CMakeLists.txt", R"(
set(common INSTANTIATE "k<int, 7>"
  DEFINES EXTRA=${EXTRA} [[WORDS="a b,<c>$d"]] $<TARGET_PROPERTY:headers,INTERFACE_COMPILE_DEFINITIONS>
  INCLUDE_DIRECTORIES "first folder" $<TARGET_PROPERTY:headers,INTERFACE_INCLUDE_DIRECTORIES>)
cukload_embed(app "my kernel.cu" ${common})
cukload_embed(app "my kernel.cu" NAME built NAMESPACE user::gpu TARGETS ${GPUS} ${common} OPTIONS --use_fast_math)
)");
  const auto configure = [&](const std::string& extra) {
    const std::string compiler = "-DCMAKE_CXX_COMPILER=" CUKLOAD_CXX;
    const std::string gpus = skip_without_nvfatbin() ? "sm_90" : "sm_80;sm_90;compute_75";
    cmake({"-S", source, "-B", build, "-G", generator, compiler, "-DGPUS=" + gpus, extra}).expect(0);
  };
  const auto make = [&] { return cmake({"--build", build, "-j2"}); };
  const fs::path app = fs::path(build) / "app";
  const auto check_bound = [&](int bound) {
    const std::string line = "k<int, 7>(int* out) " + std::to_string(bound) + '\n';
    on_stand_in({app, scratch / "code"}).expect(0, {line + line});
  };

  configure("-DEXTRA=1000");
  make().expect(0);
  check_bound(33);
  CHECK((detail::read_file(scratch / "code") == kernel_text()));
  // A header keeps its name below the source's folder or an include folder, and nothing above that.
  for (const std::string folder : {scratch.path().c_str(), "a project", "gpu code", "second folder", "its build"}) {
    INFO(folder);
    CHECK_FALSE(detail::contains(detail::read_file(app), folder));
  }
  const fs::file_time_type linked = fs::last_write_time(app);
  configure("-DEXTRA=1000");
  CHECK_FALSE(detail::contains(make().out, "Embedding"));
  CHECK((fs::last_write_time(app) == linked));

  write("gpu code/first folder/inner $.h", "#define LEVEL unknown\n");
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Outcome failed = make();
    CHECK_NE(failed.status, 0);
    check_contains(failed.out + failed.err, {"my kernel.cu", "unknown"});
  }
  write("gpu code/first folder/inner $.h", "#define LEVEL 64\n");
  make().expect(0);
  check_bound(65);

  write("second folder/step.h", "#define STEP 3\n");
  make().expect(0);
  check_bound(67);

  // A header goes, and a macro changes.
  write("gpu code/outer.h", "#include <inner $.h>\n#define STEP 2\n");
  fs::remove(source / "second folder/step.h");
  configure("-DEXTRA=1100");
  make().expect(0);
  CHECK_FALSE(detail::contains(make().out, "Embedding"));

  fs::remove_all(source);
  check_bound(166);
  on_stand_in({app}, {"CUDA_HOME=" + (scratch / "no toolkit").string()}).expect(0, {"(int* out) 166"});
}

TEST_CASE("Ninja embeds kernels, and rebuilds them when a header changes") { build_edit_and_run("Ninja"); }
TEST_CASE("Make does the same") { build_edit_and_run("Unix Makefiles"); }

TEST_CASE("wrong use of cukload_embed says what to do") {
  const Scratch scratch;
  scratch.write("k.cu", "");
  scratch.write("switch.cu", "");
  const auto refuses = [&](const std::string& lines, std::string_view message) {
    scratch.write("CMakeLists.txt", start_of_project("NONE") + "add_executable(app)\n" + lines + '\n');
    const Outcome outcome = cmake({"-S", scratch.path(), "-B", scratch / "build"});
    CHECK_NE(outcome.status, 0);
    // CMake wraps a message's lines.
    std::string flowed = outcome.err;
    std::ranges::replace(flowed, '\n', ' ');
    flowed.erase(std::ranges::unique(flowed, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
                 flowed.end());
    check_contains(flowed, {message});
  };
  for (const auto& [call, message] : std::initializer_list<std::pair<std::string, std::string_view>>{
           {"ap k.cu", "'ap' is no target"},
           {"cukload::command k.cu", "compiles nothing"},
           {"app absent.cu", "there is no file"},
           {"app k.cu switch.cu", "one file, and 'switch.cu' is none of its keywords"},
           {"app switch.cu", "'switch' can't be a name in C++; give another NAME"},
           {"app k.cu NAMESPACE a::", "give another NAMESPACE"},
           {"app k.cu TARGETS ${unset}", "TARGETS needs a value"},
           {"app k.cu TARGETS 90", "'90' is no GPU target"},
           {"app k.cu TARGETS sm_90 CHECK OFF", "CHECK is for a file that is embedded as source"},
           {"app k.cu LINK switch.cu", "LINK needs TARGETS"},
           {"app k.cu)\ncukload_embed(app k.cu", "app already has embedded::k"}}) {
    refuses(import_cukload() + "cukload_embed(" + call + ')', message);
  }
  const std::string alone = "include([[" + project_file("tools/cmake/CukloadEmbed.cmake").string() + "]])\n";
  refuses(alone + "cukload_embed(app k.cu)", "Set CUKLOAD_BUILD_COMMAND to ON");
  refuses(alone + "set(CUKLOAD_EMBED_COMMAND cukload)\ncukload_embed(app k.cu)", "must be the full path");
}

/// The stand-in runs no kernel, so an example that checks its result must fail, after making these launches.
Outcome run_example(const std::string& name, std::string_view kernel, std::size_t launches) {
  const Scratch scratch;
  const fs::path log = scratch.write("launches", "");
  Outcome outcome = on_stand_in({"env", "-C", project_file("."), built_file("examples/" + name)},
                                {"CUKLOAD_STAND_IN_LAUNCHES=" + log.string()});
  outcome.expect(1);
  const std::string lines = detail::read_file(log);
  const auto is_launch = [&](std::string_view line) { return detail::contains(line, kernel); };
  CHECK_EQ(std::ranges::count_if(detail::split(lines, '\n'), is_launch), launches);
  return outcome;
}

TEST_CASE("the examples launch their kernels, and notice a wrong result") {
  check_contains(run_example("vadd", "vadd", 1).err, {"sum 0 differs"});
  check_contains(run_example("embedded", "powers", 3).out, {"powers(int* out, int n) with exponent 3 differs"});
  check_contains(run_example("graph", "_Z", 3).err, {"replay 1 differs"});
  check_contains(run_example("hot_reload", "paintPii", 8).out, {"coluor", "paint takes 1 argument", "0 of 5 edits"});
}

TEST_CASE("hot_reload follows a file and its header, and keeps the old kernel through errors") {
  const Scratch scratch;
  scratch.write("block.h", "#define BLOCK 32\n");
  // A launch's block tells which kernel it was. Each step waits for what it must lead to.
  const std::string steps = R"sh(
    cd "$1" || exit
    : > out
    : > launches
    CUKLOAD_STAND_IN_LAUNCHES=launches "$0" paint.cu >> out 2>&1 &
    trap 'kill $!; cat out' EXIT
    await() {
      for try in $(seq 1200); do grep -q "$1" "$2" && return; sleep 0.05; done
      echo "no '$1' in $2" >&2; exit 1
    }
    put() { printf '%s\n' "$2" > new && mv new "$1"; }
    launches() { : > launches; await " $1,1,1 0 " launches; }
    kernel='#include "block.h"
      __global__ void __launch_bounds__(BLOCK) paint(int* out, int n) {}'

    await 'no kernel yet' out
    put paint.cu "$kernel"; launches 32
    put block.h '#define BLOCK 64'; launches 64
    put block.h '#define BLOCK misspelt'; await misspelt out; launches 64
    put paint.cu '__global__ void paint(float scale) {}'; await 'takes 1 argument' out; launches 64
    put paint.cu '__global__ void __cluster_dims__(64) paint(int* out, int n) {}'; await cluster out; launches 64
    put block.h '#define BLOCK 128'; put paint.cu "$kernel"; launches 128
  )sh";
  const Outcome outcome = on_stand_in({"/bin/sh", "-c", steps, built_file("examples/hot_reload"), scratch.path()});
  outcome.expect(0);
  const std::vector<std::string_view> lines = detail::split(outcome.out, '\n');
  CHECK_EQ(std::ranges::count(lines, "loaded paint.cu"), 3);
  CHECK_EQ(std::ranges::count(lines, "kept the old kernel"), 3);
}

}  // namespace
}  // namespace cukload::test
