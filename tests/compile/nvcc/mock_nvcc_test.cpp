// What is asked of nvcc, and what becomes of its answers, with a script in its place.

#include <cukload/compile.hpp>

#include "harness/command/mock_toolkit.hpp"
#include "harness/command/project.hpp"
#include "harness/toolkit.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view mistaken =
    "#include <vector>\n__global__ void k(int* p) { *p = oops; }\nint main() { slip; }\n";
constexpr std::string_view whole_program = "#include <mpi.h>\n__global__ void k() {}\nint main() {}\n";

struct Mock {
  MockToolkit toolkit;
  Project project;

  /// The script notes its words and its folder first.
  void install_nvcc(const std::string& script) const {
    toolkit.install("gcc", "");
    toolkit.install("nvcc", "echo \"$*\" >> \"$TOOLKIT/words\"; pwd > \"$TOOLKIT/folder\"\n" + script);
  }
  void install_failing_nvcc(const std::string& log) const { install_nvcc("echo '" + log + "'; exit 1"); }
  void install_working_nvcc() const {
    fs::copy_file(case_file("today.ptx"), toolkit.path() / "result", fs::copy_options::skip_existing);
    install_nvcc("cp \"$TOOLKIT/result\" kept/output");
  }

  [[nodiscard]] bool nvcc_ran() const { return fs::exists(toolkit.path() / "words"); }
  [[nodiscard]] std::string noted(std::string_view file) const {
    return std::string(detail::trim(detail::read_file(toolkit.path() / file)));
  }
  [[nodiscard]] Outcome inspect(std::string_view code, const Words& more = {}) const {
    project.write("k.cu", code);
    return project.cukload(joined({"inspect", "k.cu"}, more), toolkit.environment());
  }
};

TEST_CASE_FIXTURE(Mock, "without nvcc or its host compiler, only --compiler nvcc is refused") {
  constexpr std::string_view code = "__global__ void k() {}";
  inspect(code, {"--compiler", "nvcc"}).expect(3, {"no nvcc in", "PATH"});
  inspect(code).expect(0, {"k()"});
  inspect(mistaken).expect(1, {"k.cu:2:34: error"});
  toolkit.install("nvcc", "exit 1");
  inspect(code, {"--compiler", "nvcc"}).expect(3, {"host compiler", "gcc"});
  install_failing_nvcc("gcc: fatal error: cannot execute cc1plus");
  inspect(code, {"--compiler", "nvcc"}).expect(3, {"cc1plus", "NVCC_CCBIN"});
}

TEST_CASE_FIXTURE(Mock, "an edited file is compiled again whenever nvcc appears or changes") {
  const auto check = [&](std::string_view compiler, std::string_view reason) {
    for (const char* use : {"miss", "hit"}) {
      const Json result = inspect(whole_program, {"--json"}).json();
      CHECK_EQ(result["cache"].text(), use);
      CHECK_EQ(result["compiler"].text(), compiler);
      check_contains(result["compiler_reason"].text(), {reason});
    }
  };
  check("nvrtc", "there is no nvcc");
  install_failing_nvcc("k.cu(3): error: slip");
  check("nvrtc", "nvcc failed: k.cu:3: slip");
  install_working_nvcc();
  check("nvcc", "it has host code");
  toolkit.install("gcc", "# a newer one");
  check("nvcc", "it has host code");
}

TEST_CASE_FIXTURE(Mock, "nothing stays cached after nvcc has failed for a passing reason") {
  fs::copy_file(case_file("today.ptx"), toolkit.path() / "result");
  install_nvcc(
      R"(if [ -f "$TOOLKIT/trouble" ]; then cat "$TOOLKIT/trouble"; exit 1; fi; cp "$TOOLKIT/result" kept/output)");
  int edition = 0;
  for (const char* log : {"", "k.cu:9:1: fatal error: error writing to k.ii: No space left on device",
                          "gcc: fatal error: Killed signal terminated program cc1plus",
                          "gcc: fatal error: cannot execute 'cc1plus': vfork: Resource temporarily unavailable",
                          "nvcc error   : 'cicc' died due to signal 9 (Kill signal)",
                          "k.cu:1:10: fatal error: vector: No such file or directory"}) {
    INFO(log);
    const std::string code = "#include <vector>\n__global__ void k" + std::to_string(++edition) + "() {}";
    detail::write_file(toolkit.path() / "trouble", log);
    static_cast<void>(inspect(code));
    fs::remove(toolkit.path() / "trouble");
    CHECK_EQ(inspect(code, {"--json"}).json()["compiler"].text(), "nvcc");
  }
}

TEST_CASE_FIXTURE(Mock, "a result that NVRTC made faithfully outlives any change of nvcc") {
  constexpr std::string_view code = "__global__ void k() {}";
  CHECK_EQ(inspect(code, {"--json"}).json()["cache"].text(), "miss");
  install_working_nvcc();
  CHECK_EQ(inspect(code, {"--json"}).json()["cache"].text(), "hit");
  CHECK_FALSE(nvcc_ran());
  CHECK_EQ(inspect(code, {"--json", "--compiler", "nvcc"}).json()["cache"].text(), "miss");
}

TEST_CASE_FIXTURE(Mock, "nvcc's result is made again when a system header that it read changes") {
  project.write("system.h", "1");
  fs::copy_file(case_file("today.ptx"), toolkit.path() / "result");
  install_nvcc(R"(cp "$TOOLKIT/result" kept/output; printf '\n# 1 "%s" 1 3\n' ')" + (project / "system.h").string() +
               "' > kept/k.ii");
  const auto cache_use = [&] {
    return inspect("__global__ void k() {}", {"--json", "--compiler", "nvcc"}).json()["cache"].text();
  };
  CHECK_EQ(cache_use(), "miss");
  CHECK_EQ(cache_use(), "hit");
  project.write("system.h", "22");
  CHECK_EQ(cache_use(), "miss");
}

TEST_CASE_FIXTURE(Mock, "NVRTC's error is shown if nvcc stops outside the kernels") {
  for (const char* log : {"k.cu:1:10: fatal error: vector: No such file or directory", "k.cu(3): error: slip"}) {
    install_failing_nvcc(log);
    const Outcome outcome = inspect(mistaken);
    outcome.expect(1, {"k.cu:2:34: error", "nvcc was tried too"});
    CHECK_FALSE(detail::contains(outcome.err, "error: slip"));
  }
  install_failing_nvcc("k.cu(2): error: as nvcc puts it");
  const Outcome outcome = inspect(mistaken);
  outcome.expect(1, {"k.cu:2: error: as nvcc puts it"});
  CHECK_FALSE(detail::contains(outcome.err, "undefined"));
}

TEST_CASE_FIXTURE(Mock, "an error from any of nvcc's stages is the source's, and a silent end is nvcc's") {
  const auto code_after = [&](const std::string& log) {
    install_failing_nvcc(log);
    return inspect("__global__ void k() {}", {"--compiler", "nvcc", "--json"}).json(1)["error"]["code"].text();
  };
  for (const char* log : {"k.cu(1): error #20-D: x", "k.cu(1): Error: Formal parameter space overflowed",
                          "ptxas error   : too much shared data", "ptxas fatal   : Unresolved extern function"}) {
    CHECK_MESSAGE(code_after(log) == "compile_failed", log);
  }
  CHECK_EQ(code_after("k.cu(1): warning #177-D: not an error: this"), "compiler_crashed");
}

TEST_CASE_FIXTURE(Mock, "nvcc isn't tried for what it can't mend") {
  install_working_nvcc();
  const auto read = [](const char* name) { return detail::read_file(case_file(name)); };
  inspect(read("hopper_only.cu")).expect(0, {"sm_90a"});
  inspect(read("caller.cu")).expect(1, {"supplied_elsewhere"});
  inspect(read("names.cu"), {"-k", "fil<int>"}).expect(2, {"can't instantiate"});
  inspect("__global__ void child() {} __global__ void parent() { child<<<1, 1>>>(); }")
      .expect(has_device_runtime() ? 0 : 3, {has_device_runtime() ? "parent" : "libcudadevrt.a"});
  CHECK_FALSE(nvcc_ran());
}

TEST_CASE_FIXTURE(Mock, "every option reaches nvcc, and no flag that it would act on") {
  install_working_nvcc();
  const Compiler compiler({.toolkit = toolkit.path(), .cache = false});
  const Source source = Source::text("k.cu", "__global__ void k() {}");
  CompileOptions options{
      .targets = {"compute_75"},
      .standard = "c++20",
      .line_info = true,
      .fast_math = true,
      .max_registers = 40,
      .flags = {"--fmad=false", "-Xptxas", "-O1", "-default-device", "-DSECRET=a b", "-ccbin=SECRET"},
      .compiler = CompilerChoice::nvcc};
  CHECK_EQ(compiler.compile(source, options).origin().compiler, "nvcc");
  const std::string words = noted("words");
  check_contains(words, {"-ptx -arch=compute_75", "-std=c++20", "-lineinfo", "--use_fast_math", "-maxrregcount=40",
                         "--fmad=false", "-Xptxas=-O1"});
  CHECK_FALSE(detail::contains(words, "SECRET"));
  CHECK_FALSE(fs::exists(noted("folder")));
  for (const char* flag : {"-run", "--fmad=$(x)", "-Xptxas=$(x)"}) {
    options.flags = {flag};
    check_error(ErrorCode::bad_option, {flag}, [&] { static_cast<void>(compiler.compile(source, options)); });
  }
}

TEST_CASE_FIXTURE(Mock, "a time-out or a signal ends nvcc and its children, and removes its folder") {
  project.write("k.cu", "__global__ void k() {}");
  const Words words{"compile", "k.cu", "-o", "k.cubin", "--arch", "sm_90", "--compiler", "nvcc"};
  // The child holds a lock for as long as it lives.
  const std::string start_child = "exec 9> \"$TOOLKIT/lock\"; flock 9; sleep 600 &\n";
  SUBCASE("time-out") {
    install_nvcc(start_child + "wait");
    project.cukload(joined(words, {"--timeout", "3"}), toolkit.environment()).expect(1, {"timed out"});
  }
  SUBCASE("signal") {
    install_nvcc(start_child + "kill -TERM $PPID; wait");
    CHECK_EQ(project.cukload(words, toolkit.environment()).status, 128 + 15);
  }
  SUBCASE("a signal that can't be handled") {
    install_nvcc(start_child + "sleep 0.2; kill -KILL $PPID; wait");
    CHECK_EQ(project.cukload(words, toolkit.environment()).status, 128 + 9);
    run_program({.words = {"timeout", "60", "sh", "-c", "while [ -e \"$0\" ]; do sleep 0.05; done", noted("folder")}})
        .expect(0);
  }
  CHECK_FALSE(fs::exists(noted("folder")));
  run_program({.words = {"flock", "--timeout", "60", toolkit.path() / "lock", "true"}}).expect(0);
}

}  // namespace
}  // namespace cukload::test
