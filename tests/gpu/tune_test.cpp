// `tune` and `--tuned` on a real GPU.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"

namespace cukload::test {
namespace {

/// Runs a verb on tune.cu, with `store` for its results.
Outcome with_store(const Scratch& store, const char* verb, const Words& words) {
  return run_cukload(joined({verb, project_file("tests/gpu/tune.cu"), "--json"}, words),
                     {"CUKLOAD_TUNING_DIR=" + store.path().string()});
}

std::string status_of(const Json& result, std::string_view variant) {
  return result["variants"].named(variant)["status"].text();
}

TEST_CASE("tune: wrong, faulting, hanging and broken variants are recorded, and the fastest right one wins") {
  const Scratch store;
  const Words problem{"-k", "planted", "x=rand:4096", "y=rand:4096", "n=4096"};
  const Words sweep =
      joined(problem, {"--vary", "PLANT=slow,wrong,fault,fast,hang,broken,overrun,middling", "--timeout", "1"});
  const Outcome outcome = with_store(store, "tune", sweep);
  INFO(outcome);
  const Json result = outcome.json();
  CHECK_EQ(status_of(result, "PLANT=slow"), "ok");
  CHECK_EQ(status_of(result, "PLANT=wrong"), "wrong");
  CHECK_EQ(status_of(result, "PLANT=fault"), "faulted");
  CHECK_EQ(status_of(result, "PLANT=hang"), "timed_out");
  CHECK_EQ(status_of(result, "PLANT=broken"), "compile_failed");
  CHECK_EQ(status_of(result, "PLANT=overrun"), "faulted");
  CHECK_EQ(status_of(result, "PLANT=middling"), "ok");
  CHECK_EQ(result["winner"]["name"].text(), "PLANT=fast");

  CHECK_EQ(with_store(store, "tune", sweep).json()["tried"].dump(), "0");
  const Outcome tuned = with_store(store, "run", joined(problem, {"--tuned", "--against", "plain"}));
  tuned.expect(0);
  check_contains(tuned.err, {"PLANT=fast"});
}

TEST_CASE("tune: a wrong first variant is doubted, and --against or --expect rejects it") {
  const Scratch store;
  const Words sweep{"-k", "planted", "x=ones:4096", "y=ones:4096", "n=4096", "--vary", "PLANT=wrong,slow,fast"};
  const Outcome trusting = with_store(store, "tune", sweep);
  check_contains(trusting.err, {"most variants disagree with the first"});
  for (const Words& check : {Words{"--against", "plain"}, Words{"--expect", "y=3"}}) {
    const Outcome outcome = with_store(store, "tune", joined(sweep, check));
    INFO(outcome);
    CHECK_EQ(status_of(outcome.json(), "PLANT=wrong"), "wrong");
    CHECK_EQ(outcome.json()["winner"]["name"].text(), "PLANT=fast");
  }
}

TEST_CASE("tune: template arguments and the shape vary together, and a grid that is too short is wrong") {
  const Scratch store;
  const Outcome outcome = with_store(store, "tune",
                                     {"-k", "several<EACH>", "x=rand:n", "y=rand:n", "n=10000", "--vary", "EACH=4,1",
                                      "--vary", "BLOCK=128,2048", "--block", "BLOCK", "--grid", "cdiv(n,BLOCK*4)"});
  INFO(outcome);
  const Json result = outcome.json();
  CHECK_EQ(result["winner"]["name"].text(), "EACH=4 BLOCK=128");
  CHECK_EQ(status_of(result, "EACH=1 BLOCK=128"), "wrong");
  CHECK_EQ(status_of(result, "EACH=4 BLOCK=2048"), "cannot_launch");
}

TEST_CASE("tune: the matmul's variants are right at sizes that fill no whole tile") {
  const Scratch store;
  const Outcome outcome = run_cukload({"tune", project_file("kernels/matmul.cu"), "m=70", "n=45", "k=37", "--vary",
                                       "TILE=16,24,32", "--vary", "ROWS=1,8", "--vary", "UNROLL=1,4", "--block",
                                       "TILE,TILE/ROWS", "--grid", "cdiv(n,TILE),cdiv(m,TILE)", "--json"},
                                      {"CUKLOAD_TUNING_DIR=" + store.path().string()});
  INFO(outcome);
  const std::vector<Json> variants = outcome.json()["variants"].items();
  CHECK_EQ(variants.size(), 12);
  for (const Json& variant : variants) CHECK_EQ(variant["status"].text(), "ok");
}

}  // namespace
}  // namespace cukload::test
