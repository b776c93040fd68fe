// `--sanitize`, with a script that plays compute-sanitizer.

#include "harness/command/machines.hpp"
#include "harness/command/mock_toolkit.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

/// Runs the program, and then gives the log for the tool. In a log, `@FILE` is the source and `@END` the address just
/// past the first buffer, which has 16 bytes.
struct MockSanitizer {
  MockToolkit toolkit;
  Scratch scratch;
  std::string file = scratch.write("k.cu", "__global__ void k(const float* x, float* y) {\n  y[0] += x[4];\n}\n");

  MockSanitizer() {
    toolkit.install("compute-sanitizer", R"sh(
tool=$2 log=$4
echo "$*" >> "$TOOLKIT/words"
while [ "$2" != run ]; do shift; done
[ -e "$TOOLKIT/refuses" ] || "$@"
first=$(od -An -j8 -N8 -tu8 "$CUKLOAD_SANITIZER_FOLDER/record" | tr -d ' ')
[ -e "$TOOLKIT/$tool" ] || tool=clean
sed -e "s|@FILE|$3|" -e "s|@END|$(printf 0x%x $((${first:-0} + 16)))|" -e 's/^/========= /' "$TOOLKIT/$tool" > "$log")sh");
    logs("clean", "ERROR SUMMARY: 0 errors\n");
  }

  void logs(const char* tool, const std::string& text) const {
    detail::write_file(toolkit.path() / tool, "COMPUTE-SANITIZER\n" + text);
  }

  [[nodiscard]] StandInOutcome run(const Words& words, const Words& settings = {}) const {
    return on_stand_in(joined({"run", file, "rand:4", "--grid", "1", "--block", "4"}, words), settings,
                       toolkit.environment());
  }
};

TEST_CASE_FIXTURE(MockSanitizer, "sanitize: each bug is reported once, by the user's line and the buffer") {
  const std::string overread = R"(Invalid __global__ read of size 4 bytes
    at __ldg(const float *)+0x70 in /usr/local/cuda/include/sm_32_intrinsics.hpp:134
    by thread (3,0,0) in block (0,0,0)
    Access to @END is out of bounds
    and is 1 bytes after the nearest allocation at 0x7f00 of size 16 bytes
        Device Frame: k(const float *, float *)+0x60 in @FILE:2

)";
  logs("memcheck", overread + overread + "ERROR SUMMARY: 2 errors\n");
  logs("racecheck", R"(Error: Race reported between Write access at k(const float *, float *)+0x90 in @FILE:3
    and Read access at k(const float *, float *)+0xa0 in @FILE:2 [128 hazards]
    and Read access at k(const float *, float *)+0xb0 in @FILE:2 [4 hazards]

RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)
)");
  const Json findings = run({"--sanitize", "all", "--json"}).json(1)["sanitizer"]["findings"];
  REQUIRE_EQ(findings.items().size(), 2);
  CHECK_EQ(findings.at(0)["what"].text(), "a read outside x");
  CHECK_EQ(findings.at(0)["reports"].number(), 2);
  CHECK_EQ(findings.at(0)["places"].at(0)["source"].text(), "y[0] += x[4];");
  check_contains(findings.at(0)["example"].text(), {"thread (3,0,0)", "x[4], and x has 4 elements"});
  CHECK_EQ(findings.at(1)["places"].items().size(), 2);
  run({"--sanitize", "racecheck"}).expect(1, {"found 1 bug", "k.cu:2", "a race"});
  check_contains(detail::read_file(toolkit.path() / "words"), {"--tool initcheck", "--padding"});
}

TEST_CASE_FIXTURE(MockSanitizer, "sanitize: a clean kernel goes on to its ordinary checks") {
  const StandInOutcome clean = run({"--sanitize", "memcheck,synccheck"});
  clean.expect(0, {"passed  memcheck, synccheck"});
  CHECK_EQ(clean.launches.size(), 3);
  run({"--sanitize", "memcheck", "--expect", "y=1"}).expect(1, {"y differs"});
  run({"--sanitize", "memcheck"}, {"FAULT=719"}).expect(1, {"faulted"});
  run({"--sanitize", "memchek"}).expect(2, {"memcheck,racecheck"});
}

TEST_CASE_FIXTURE(MockSanitizer, "sanitize: a sanitizer that didn't check the kernel is never a pass") {
  logs("memcheck", "Error: Device not supported. Please refer to the manual\nERROR SUMMARY: 1 error\n");
  run({"--sanitize", "all"}).expect(3, {"Device not supported"});
  logs("memcheck", "");
  run({"--sanitize", "all"}).expect(3, {"couldn't check"});
  detail::write_file(toolkit.path() / "refuses", "");
  run({"--sanitize", "racecheck"}).expect(3, {"couldn't check"});
  std::filesystem::remove(toolkit.path() / "bin/compute-sanitizer");
  run({"--sanitize", "all"}).expect(3, {"compute-sanitizer is neither"});
}

}  // namespace
}  // namespace cukload::test
