// `--expect` and the share of an output that was written, on a real GPU.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

Outcome run_expecting(const std::string& kernel, const Words& rest) {
  return run_cukload(joined({"run", project_file("tests/gpu/expect.cu"), "-k", kernel}, rest));
}

TEST_CASE("under a check, zeros that are written over zeros count as written") {
  const Outcome outcome = run_expecting("clear", {"n=1000", "--expect", "out=0", "--json"});
  INFO(outcome);
  const Json out = outcome.json()["buffers"].named("out");
  CHECK_EQ(out["written"].dump(), "1000");
  CHECK_EQ(out["changed"].dump(), "0");
}

TEST_CASE("a kernel that accumulates starts from zero and runs once") {
  const Outcome outcome = run_expecting("sum", {"in=ones:1000", "n=1000"});
  INFO(outcome);
  outcome.expect(0, {"1 changed", "  1000"});
  CHECK_FALSE(detail::contains(outcome.err, "launch shape"));
  run_expecting("sum", {"in=ones:1000", "out=zeros:1", "n=1000", "--expect", "out=1000"}).expect(0, {"passed"});
  run_expecting("sum", {"in=ones:1000", "out=zeros:1", "n=1000", "--expect", "out=999"}).expect(1, {"1 of 1"});
}

TEST_CASE("a grid that covers a thirty-second of the rows stands out, and fails its check") {
  const Words words{"in=rand:256x64:1..2",
                    "out=zeros:256x64",
                    "rows=256",
                    "columns=64",
                    "--expect",
                    "out=@in",
                    "--block",
                    "256",
                    "--grid"};
  run_expecting("copy_rows", joined(words, {"32"})).expect(0, {"(100%)", "passed"});
  const Outcome outcome = run_expecting("copy_rows", joined(words, {"1"}));
  outcome.expect(1, {"launch shape", "3.1%", "[8, 0]", "15,872 of 16,384"});
}

}  // namespace
}  // namespace cukload::test
