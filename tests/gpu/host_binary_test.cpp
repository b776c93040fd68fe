// Kernels launched out of what nvcc and the host linker build, by their results.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"
#include "image/binary/files.hpp"

#include <array>

namespace cukload::test {
namespace {

int launched(const Module& module, std::string_view kernel) {
  const auto out = gpu().upload(std::array{0});
  module.kernel(kernel).launch({.grid = 1, .block = 1}, out);
  return out.download().at(0);
}

/// first.cu is built for sm_80 and later.
bool skip_on_turing() { return skip_if(gpu().info().arch == "sm_75", "this needs a GPU of sm_80 or later"); }

TEST_CASE("a host binary's modules each keep their own kernels and globals") {
  if (skip_on_turing()) return;
  for (const std::string name : holders_of_both) {
    CAPTURE(name);
    const Module module = gpu().load(host_binary(name));
    CHECK_EQ(launched(module, "first"), 1);
    CHECK_EQ(launched(module, "second"), 2);
    module.set("second_step", 7);
    CHECK_EQ(launched(module, "second"), 7);
    CHECK_EQ(launched(module, "twin@0"), 10);
    CHECK_EQ(launched(module, "twin@1"), 20);
    CHECK_EQ(launched(module, "twin@0"), 11);
    CHECK_EQ(module.holding("second").get<int>("shared_name"), 21);
  }
}

TEST_CASE("a host binary of one object, or with relocatable code, launches") {
  CHECK_EQ(launched(gpu().load(host_binary("second.o")), "second"), 2);
  if (skip_on_turing()) return;
  CHECK_EQ(launched(gpu().load(host_binary("first.o")), "first"), 1);
  const Module mixed = gpu().load(host_binary("libmixed.a"));
  CHECK_EQ(launched(mixed, "first"), 1);
  CHECK_EQ(launched(mixed, "second"), 2);
}

TEST_CASE("run launches out of a host binary") {
  for (const char* name : {"second.o", "libboth.a", "libboth.so", "program"}) {
    run_cukload({"run", host_binary(name), "-k", "second", "zeros:1", "--grid", "1", "--block", "1", "--set",
                 "second_step=i32:41", "--print", "arg0"})
        .expect(0, {"\n  41\n"});
  }
}

}  // namespace
}  // namespace cukload::test
