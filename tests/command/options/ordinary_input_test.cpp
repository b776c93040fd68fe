// Words and comments as people write them.

#include "harness/command/machines.hpp"

namespace cukload::test {
namespace {

constexpr std::string_view plain_kernel = "\n__global__ void k(float* x, bool on, int n) {}\n";

Outcome planned_after(std::string_view before, const Words& words = {}) {
  const Scratch scratch;
  return without_gpu(
      joined({"run", scratch.write("k.cu", std::string(before).append(plain_kernel)), "--dry-run", "--json"}, words));
}

TEST_CASE("letter case doesn't matter in types, generators, multipliers and targets") {
  const Json plan = planned_after("", {"F32:RAND:4X8", "TRUE", "1k", "--shared", "2k", "--arch", "SM_90", "--compiler",
                                       "NVRTC", "-std=C++17"})
                        .json();
  CHECK_EQ(plan["arguments"].named("x")["value"].text(), "F32:rand:4x8");
  CHECK_EQ(plan["shared_bytes"].number(), 2048);
  CHECK_EQ(plan["kernel"]["arch"].text(), "sm_90");
  CHECK_EQ(planned_after("", {"x=NULL", "n=1", "-DONES=3", "--grid", "ONES", "--block", "1"}).json()["grid"].dump(),
           "[3,1,1]");
}

TEST_CASE("a comment for the command is obeyed in each of its forms") {
  for (const char* comment :
       {"// cukload --block 64", "// Cukload: --block 64", "/// cukload: --block 64", "/* cukload: --block 64 */",
        "/**\n * CUKLOAD : n=8 --block 64\n */", "// cukload n=8 --block 64", "/** cukload: --block 64 **/",
        "#pragma nv_diag_suppress 177 // cukload: --block 64", "#if 0\n#else\n// cukload: --block 64\n#endif"}) {
    CHECK_MESSAGE(planned_after(comment).json()["block"].dump() == "[64,1,1]", std::string_view(comment));
  }
  planned_after("\n/* cukload: --blok 64 */").expect(2, {"k.cu:2", "--blok"});
}

TEST_CASE("prose does nothing, and neither does a comment in dead code") {
  for (const char* comment :
       {"// cukload runs this file", "// Cukload: a loader of kernels.", "// cukload - a loader",
        "// cukload::Device loads it", "// cukload run k.cu --block 64", "// cukload --block 64 is the fastest",
        "/* cukload */", "// // cukload: --block 64", "/*\n// cukload: --block 64\n*/", "/**/", "// cukload_embed x=1",
        "#if 0\n// cukload: --block 64\n#endif"}) {
    CHECK_MESSAGE(planned_after(comment).json()["block"].dump() == "null", std::string_view(comment));
  }
}

}  // namespace
}  // namespace cukload::test
