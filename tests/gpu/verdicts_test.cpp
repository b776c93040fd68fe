// A pass means right, and a figure means what it says.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"
#include "support/text.hpp"

#include <cmath>

namespace cukload::test {
namespace {

Outcome run_verdict(const std::string& file, const std::string& kernel, const Words& rest) {
  return run_cukload(joined({"run", "verdicts/" + file, "-k", kernel}, rest));
}

TEST_CASE("small values that are all off fail, and a long sum in float agrees with one in double") {
  run_verdict("small_values.cu", "short_sum", {"--against", "right"}).expect(1, {"differs"});
  run_verdict("long_sum.cu", "product<float>", {"--against", "product<double>"}).expect(0, {"relative error"});
}

TEST_CASE("tune rejects a variant that writes an eighth of each row") {
  const Scratch store;
  const Json sweep = run_cukload({"tune", "verdicts/small_values.cu", "-k", "span<SPAN>", "--vary", "SPAN=4096,32768",
                                  "--against", "right", "--json"},
                                 {"CUKLOAD_TUNING_DIR=" + store.path().string()})
                         .json();
  CHECK_EQ(sweep["winner"]["name"].text(), "SPAN=32768");
  CHECK_EQ(sweep["variants"].named("SPAN=4096")["status"].text(), "wrong");
}

TEST_CASE("zeros that a kernel never stores fail, unless the output is declared to be cleared") {
  run_verdict("unwritten.cu", "skips_zeros", {"in=randn:1K", "--against", "relu"}).expect(1, {"out=zeros:1024"});
  run_verdict("unwritten.cu", "skips_zeros", {"in=randn:1K", "out=zeros:1K", "--against", "relu"}).expect(0);
  run_verdict("unwritten.cu", "relu", {"in=randn:1K", "--against", "skips_zeros"}).expect(0);
  run_verdict("outputs.cu", "sets_flags", {"in=randn:1K", "--against", "flags"}).expect(1, {"out=zeros:1024"});
  run_verdict("outputs.cu", "sets_flags", {"in=1,-1", "--expect", "out=1,0"}).expect(1, {"didn't write 1 number"});
  run_verdict("outputs.cu", "flags", {"in=1,-1", "--expect", "out=1,0"}).expect(0, {"2 written"});
}

TEST_CASE("an assumed output starts as true zeros, and a stored -0 is saved") {
  const Scratch scratch;
  run_verdict("outputs.cu", "flips_sign", {"n=1", "--save", "out=" + (scratch / "out.npy").string()}).expect(0);
  CHECK(std::signbit(read_npy_floats(scratch / "out.npy").at(0)));
}

TEST_CASE("globals are compared") {
  run_verdict("outputs.cu", "totals<1>", {"n=64", "--against", "totals<2>"}).expect(1, {"in total"});
}

TEST_CASE("a result that varies is reported, and a check covers every launch") {
  const Words once{"out=zeros:1", "--grid", "1", "--block", "1"};
  const Json varied = run_verdict("outputs.cu", "drifts", joined(once, {"--repeat", "3", "--json"})).json();
  CHECK_EQ(varied["later"]["varied"].named("out")["launches"].number(), 3);
}

TEST_CASE("structs and arrays of them reach the kernel, and a reference") {
  const Words one_block{"--grid", "1", "--block", "64"};
  run_verdict("structs.cu", "fill", joined({"out=zeros:4", "f=i32:4,2", "--expect", "out=2"}, one_block)).expect(0);
  run_verdict("structs.cu", "by_struct",
              joined({"--buffer", "from=f32:randn:64", "--buffer", "to=f32:zeros:64", "c=@from,@to,i32:64", "--against",
                      "by_pointers"},
                     one_block))
      .expect(0, {"agrees"});
  const Words buffers{"--buffer",      "a=f32:1,2", "--buffer", "b=f32:3,4", "--buffer",
                      "c=f32:zeros:4", "--grid",    "2",        "--block",   "2"};
  run_verdict("outputs.cu", "grouped",
              joined(buffers, {"groups=[{@a,@c,2,10},{from=@b,to=@c+2,n=1,scale=0.5}]", "--expect", "c=10,20,1.5,0",
                               "--against", "grouped", "--repeat", "2"}))
      .expect(0);
  run_verdict("outputs.cu", "batched", joined(buffers, {"xs=[@b+1,@a]", "out=zeros:2", "--expect", "out=4,1"}))
      .expect(0);
}

TEST_CASE("a product on the tensor cores is measured against their peak") {
  const Json rates = run_cukload({"bench", project_file("kernels/tensor_matmul.cu"), "--flops", "2*m*n*k",
                                  "--max-seconds", "0.1", "--json"})
                         .json()["throughput"];
  CHECK_EQ(rates["peak_precision"].text(), "FP16 tensor");
  CHECK_LT(rates["gflop_s"].number(), rates["peak_gflop_s"].number());
}

}  // namespace
}  // namespace cukload::test
