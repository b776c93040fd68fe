// `cukload run` on a real GPU.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"
#include "support/text.hpp"

#include <utility>

namespace cukload::test {
namespace {

Outcome run(const Words& words) { return run_cukload(joined({"run"}, words)); }
Json result_of(const Words& words) { return run(joined(words, {"--json"})).json(); }

/// One thread of a kernel in tests/gpu/kernels.cu.
Words own(const std::string& kernel, const Words& rest) {
  return joined({project_file("tests/gpu/kernels.cu"), "-k", kernel, "--grid", "1", "--block", "1"}, rest);
}

/// Checks the first values of the first buffer.
void check_result(const Words& words, std::string_view values) {
  const Outcome outcome = run(joined(words, {"--json"}));
  INFO(outcome);
  CHECK_EQ(outcome.status, 0);
  if (outcome.status == 0) CHECK_EQ(outcome.json()["buffers"].at(0)["first"].dump(), values);
}

TEST_CASE("every shipped kernel runs with no arguments, and changes a buffer if it takes any") {
  for (const char* folder : {"kernels", "ptx"}) {
    for (const auto& entry : std::filesystem::directory_iterator(project_file(folder))) {
      const Outcome outcome = run({entry.path(), "--json"});
      INFO(outcome);
      double changed = 0;
      for (const Json& buffer : outcome.json()["buffers"].items()) {
        changed += buffer["changed"].number();
        CHECK_EQ(buffer["nans"].dump(), "0");
      }
      CHECK_EQ(outcome.json()["launched"].dump(), "true");
      if (entry.path().filename() != "spin.cu") CHECK_GT(changed, 0);
    }
  }
}

TEST_CASE("by default vadd adds 1,048,576 floats") {
  const Scratch scratch;
  Words words{project_file("kernels/vadd.cu")};
  for (const std::string name : {"a", "b", "c"}) {
    words = joined(std::move(words), {"--save", name + '=' + (scratch / (name + ".npy")).string()});
  }
  run(words).expect(0, {"vadd", "4096", "256", "first_launch"});
  const auto c = read_npy_floats(scratch / "c.npy");
  REQUIRE_EQ(c.size(), 1048576);
  CHECK_NE(c.front(), c.back());
  check_close(c, sums(read_npy_floats(scratch / "a.npy"), read_npy_floats(scratch / "b.npy")));
}

TEST_CASE(".npy files go in and come out") {
  const Scratch scratch;
  const auto a = random_floats(1001);
  const auto b = random_floats(1001);
  const std::vector<double> wide(b.begin(), b.end());
  const auto a_file = scratch.write("a.npy", npy_file("<f4", 1001, {reinterpret_cast<const char*>(a.data()), 4004}));
  const auto b_file = scratch.write("b.npy", npy_file("<f8", 1001, {reinterpret_cast<const char*>(wide.data()), 8008}));
  run({project_file("kernels/vadd.cu"), a_file, b_file, "--save", "c=" + (scratch / "c.npy").string()}).expect(0);
  check_close(read_npy_floats(scratch / "c.npy"), sums(a, b));
}

TEST_CASE("arguments.cu") {
  const Words gain{"arguments.cu", "-k", "gain", "--grid", "1", "--block", "4", "out=zeros:4", "factor=2.5"};
  check_result(joined(gain, {"count=4"}), "[0,2.5,5,7.5]");
  run(joined(gain, {"count=4", "5"})).expect(2, {"gain"});
  run(joined(gain, {"count=2.5"})).expect(2, {"count"});
  check_result({"arguments.cu", "-k", "width", "1", "i64:10,i64:50", "zeros:1", "2", "--grid", "1", "--block", "1"},
               "[43]");
}

TEST_CASE("names.cu") {
  for (const auto& [name, value] : {std::pair{"plain", "[1]"},
                                    {"file_local", "[2]"},
                                    {"hidden", "[3]"},
                                    {"geo::nested", "[4]"},
                                    {"nested", "[4]"},
                                    {"twin(int*)", "[5]"},
                                    {"fill<int,7>", "[7]"}}) {
    check_result({"names.cu", "-k", name, "zeros:1"}, value);
  }
  run({"names.cu", "-k", "twin", "zeros:1"}).expect(2, {"twin(int*", "twin(float*"});
  run({"names.cu", "-k", "plian", "zeros:1"}).expect(2, {"plain"});
}

TEST_CASE("today.ptx and future.ptx") {
  check_result({"today.ptx", "i32:zeros:1"}, "[21]");
  const int driver = gpu().info().driver_version;
  const std::string newest_major = std::to_string(driver / 1000 - 4) + '.';
  const Outcome future = run({"future.ptx", "i32:zeros:1"});
  future.expect(1, {"9.9"});
  std::string rest = future.err;
  while (rest.find("9.9") != std::string::npos) rest.erase(rest.find("9.9"), 3);
  check_contains(rest, {newest_major});
}

TEST_CASE("bom_crlf.cu") { check_result({"bom_crlf.cu", "zeros:1"}, "[8]"); }

TEST_CASE("hopper_only.cu") {
  const Words words{"hopper_only.cu", "zeros:1", "--grid", "1", "--block", "128"};
  if (gpu().info().arch == "sm_90") {
    check_result(words, "[90]");
  } else {
    run(words).expect(1, {"sm_90a"});
  }
}

TEST_CASE("big_shared.cu") {
  const Words words{"big_shared.cu", "--grid", "1", "--block", "1", "zeros:1"};
  check_result(joined(words, {"16384", "--shared", "64K"}), "[42]");
  check_result(joined(words, {"12288", "--shared", "48K"}), "[42]");
  const std::string limit = detail::grouped(gpu().info().max_shared_bytes_per_block);
  run(joined(words, {"16384", "--shared", "1M"})).expect(2, {"1,048,576", "1,024", limit});
}

TEST_CASE("launch_bounds.cu") {
  CHECK_EQ(result_of({"launch_bounds.cu", "n=0"})["launched"].dump(), "false");
  const Json result = result_of({"launch_bounds.cu", "n=1000"});
  INFO(result.dump());
  CHECK_LE(result["block"].at(0).number(), 128);
  CHECK_EQ(result["buffers"].named("out")["count"].dump(), "1000");
  CHECK_EQ(result["buffers"].named("out")["min"].dump(), "1");
  run({"launch_bounds.cu", "n=1000", "--block", "256"}).expect(2, {"128"});
}

TEST_CASE("trap.cu") { run({"trap.cu", "-k", "gives_up", "1"}).expect(1, {"gives_up"}); }

TEST_CASE("overrun.cu, and a write before the start") {
  run({"overrun.cu", "out=zeros:1000", "n=1000"}).expect(1, {"4 bytes", "past the end", "out"});
  run(own("before_start", {"zeros:8"})).expect(1, {"4 bytes", "before the start", "out"});
}

TEST_CASE("a kernel's printf is shown once") {
  run(own("say", {"7"})).expect(0, {"thread 0 says \"7\"\n"});
  CHECK_EQ(result_of(own("say", {"7"}))["output"].text(), "thread 0 says \"7\"\n");
}

TEST_CASE("a kernel runs exactly once") {
  const Json result = result_of(own("increment", {"full:1:41", "--print", "runs"}));
  INFO(result.dump());
  CHECK_EQ(result["buffers"].named("runs")["values"].dump(), "[1]");
  CHECK_EQ(result["buffers"].named("value")["first"].dump(), "[42]");
}

TEST_CASE("repeats start from the same inputs") {
  check_result(own("increment", {"full:1:41", "--repeat", "5"}), "[42]");
}

TEST_CASE("a time-out ends a kernel that runs on") {
  const Outcome outcome = run(own("slow_copy", {"ones:1", "zeros:1", "3000", "--timeout", "0.3", "--json"}));
  INFO(outcome);
  const Json error = outcome.json(1)["error"];
  CHECK_EQ(error["code"].text(), "timed_out");
  check_contains(error["message"].text(), {"slow_copy"});
}

}  // namespace
}  // namespace cukload::test
