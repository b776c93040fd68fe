// Whatever happens to the command or to a compiler, it says why, or ends as a shell expects.

#include "harness/command/machines.hpp"
#include "harness/command/project.hpp"
#include "harness/toolkit.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <csignal>

namespace cukload::test {
namespace {

/// NVRTC would take minutes over it.
constexpr std::string_view slow_source = R"(
template <int N, int M> struct T { static constexpr int v = T<N - 1, 2 * M>::v + T<N - 1, 2 * M + 1>::v; };
template <int M> struct T<0, M> { static constexpr int v = 1; };
__global__ void k(int* out) { *out = T<24, 1>::v; })";

/// AddressSanitizer needs terabytes of address space.
bool has_sanitizer() { return ::dlsym(RTLD_DEFAULT, "__asan_init") != nullptr; }

TEST_CASE("a compiler's crash is an error that names the file, in every verb") {
  if (skip_if(nvrtc_version() != 13000, "only the assembler of CUDA 13.0 is known to crash on these files")) return;
  const Scratch scratch;
  const std::string out = scratch / "k.cubin";
  for (const std::string file : {"manuals/crashes_ptxas.ptx", "manuals/crashes_in_asm.cu"}) {
    for (const Words& words : {Words{"compile", file, "-o", out},
                               {"compile", file, "callee.cu", "-o", out},
                               {"compile", file, "--out-dir", scratch.path()},
                               {"inspect", file},
                               {"run", file},
                               {"bench", file},
                               {"profile", file}}) {
      // A sanitizer catches the worker's signal, and exits.
      without_gpu(words).expect(1, {file, has_sanitizer() ? "" : "SIGSEGV"});
    }
  }
}

// The sanitized build leaves this to the plain one.
TEST_CASE("running out of memory is an error, wherever it happens" * doctest::skip(has_sanitizer())) {
  const Project project;
  project.write("k.cu", slow_source);
  for (const int mib : {200, 300, 450, 600}) {
    const std::string line =
        fmt::format("ulimit -v {}; exec \"$0\" compile k.cu --arch sm_90 -o k.cubin --timeout 60", mib * 1024);
    run_program(project.command({"sh", "-c", line, built_file("bin/cukload")})).expect(1, {"k.cu", "memory"});
  }
}

TEST_CASE("every verb can limit a compile's time") {
  const Project project;
  project.write("k.cu", slow_source);
  for (const Words& words :
       {Words{"compile", "-o", "k.cubin"}, {"inspect"}, {"run"}, {"bench"}, {"profile"}, {"run", "--show-source"}})
    project.cukload(joined(words, {"k.cu", "--compile-timeout", "0.3"}), {"CUDA_VISIBLE_DEVICES=-1"})
        .expect(1, {"k.cu", "timed out"});
  project.cukload({"inspect", "k.cu", "--timeout", "0.3"}).expect(1, {"timed out"});
}

/// Sends the signal once the command has begun to compile.
Outcome signalled(const Project& project, int signal) {
  const std::string line = fmt::format(
      "(until grep -qs nvrtc /proc/$$/maps; do sleep 0.05; done; sleep 0.3; kill -{} $$) & "
      "exec \"$0\" compile k.cu --arch sm_90 -o k.cubin --json",
      signal);
  return run_program(project.command({"sh", "-c", line, built_file("bin/cukload")}));
}

TEST_CASE("a signal in mid-compile ends the command by that signal, and a crash of its own is reported") {
  const Project project;
  project.write("k.cu", slow_source);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) CHECK_EQ(signalled(project, signal).signal, signal);
  const Outcome aborted = signalled(project, SIGABRT);
  aborted.expect(1, {"k.cu", "SIGABRT"});
  CHECK_EQ(aborted.json(1)["error"]["code"].text(), "compiler_crashed");
}

}  // namespace
}  // namespace cukload::test
