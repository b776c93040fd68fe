// The command as a locked-down container runs it: with no home folder, and nowhere to write.

#include "harness/command/machines.hpp"

#include <algorithm>

namespace cukload::test {
namespace {

/// Runs a program in mounts of its own, where `/` and `/tmp` are read-only.
Outcome run_read_only(const Words& words, const Words& environment = {}) {
  const char* script = R"(mount --rbind /tmp /tmp && mount -o remount,bind,ro /tmp && mount -o remount,bind,ro / &&
                          exec "$@")";
  const Words bare{"HOME",
                   "XDG_CACHE_HOME",
                   "XDG_DATA_HOME",
                   "CUKLOAD_CACHE_DIR",
                   "CUKLOAD_TUNING_DIR",
                   "TMPDIR",
                   "LD_LIBRARY_PATH=" + built_file("tests/stand_in").string()};
  return run_program(
      {.words = joined({"env", "unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"}, words),
       .environment = joined(bare, environment)});
}

TEST_CASE("with a read-only root and no home, only storing and nvcc are missed") {
  if (skip_if(run_read_only({"test", "!", "-w", "/tmp"}).status != 0, "this user can't make a mount namespace")) return;
  const std::string vadd = project_file("kernels/vadd.cu");
  const std::string cukload = built_file("bin/cukload");
  for (const char* home : {"HOME", "HOME=/no-such-home"}) {
    const Outcome run = run_read_only({cukload, "run", vadd, "n=64"}, {home, "CUKLOAD_STAND_IN_SCRIBBLE=2:0:256"});
    run.expect(0, {"first_launch"});
    check_contains(run.err, {"CUKLOAD_CACHE_DIR"});
    CHECK_MESSAGE(std::ranges::count(run.err, '\n') == 1, run);
    run_read_only({cukload, "tune", vadd, "n=64", "--vary", "B=32,64", "--block", "B"}, {home})
        .expect(1, {"CUKLOAD_TUNING_DIR"});
  }
  run_read_only({cukload, "compile", case_file("caller.cu"), case_file("callee.cu"), "-o", "/tmp/k.cubin"})
      .expect(1, {"/tmp/k.cubin", "Read-only"});
  run_read_only({cukload, "inspect", vadd, "--ptx"}).expect(0, {".entry"});
  run_read_only({cukload, "inspect", vadd, "--compiler", "nvcc"}).expect(1, {"Read-only", "TMPDIR"});
}

}  // namespace
}  // namespace cukload::test
