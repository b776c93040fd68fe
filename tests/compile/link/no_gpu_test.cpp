#include "harness/command/outcome.hpp"

namespace cukload::test {
namespace {

TEST_CASE("linking works where the driver finds no GPU") {
  const Scratch scratch;
  const Words driver{"LD_LIBRARY_PATH=" + built_file("tests/stand_in").string(), "CUKLOAD_STAND_IN_DEVICES=none"};
  run_cukload({"compile", "caller.cu", "callee.cu", "-arch=sm_90", "-o", scratch / "linked.cubin"}, driver)
      .expect(0, {"linked.cubin: cubin for sm_90"});
}

}  // namespace
}  // namespace cukload::test
