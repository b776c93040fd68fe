// Exit statuses, and errors as text and as JSON.

#include "harness/command/machines.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

/// Checks a failure in both of its forms, and that nothing was launched.
void check_refused(const Words& words, int status, std::string_view code, std::initializer_list<std::string_view> parts,
                   const Words& settings = {}) {
  const StandInOutcome text = on_stand_in(words, settings);
  text.expect(status, parts);
  CHECK_MESSAGE(text.launches.empty(), text);

  const StandInOutcome json = on_stand_in(joined(words, {"--json"}), settings);
  INFO(json);
  const Json error = json.json(status)["error"];
  if (!code.empty()) CHECK_EQ(error["code"].text(), code);
  check_contains(error["message"].text(), parts);
}

Words gain(const Words& rest) { return joined({"run", "arguments.cu", "-k", "gain"}, rest); }
Words put(const Words& rest = {}) { return joined({"run", "today.ptx", "i32:zeros:1"}, rest); }

TEST_CASE("help is a result") {
  without_gpu({"--help"}).expect(0, {"run", "compile", "inspect", "cache", "doctor"});
  without_gpu({"run", "--help"}).expect(0, {"--grid", "--dry-run"});
}

TEST_CASE("input that fails exits 1") {
  const Scratch scratch;
  const auto broken = scratch.write("broken.cu", "__global__ void k() {\n  undeclared = 1;\n}\n");
  check_refused({"run", broken}, 1, "compile_failed", {"broken.cu", "undeclared"});
  check_refused({"run", scratch.write("empty.cubin", "")}, 1, "bad_image", {"empty.cubin"});
  check_refused({"inspect", scratch.write("cut.cubin", "\177ELF\2\1\1")}, 1, "bad_image", {"cut.cubin"});
  check_refused({"run", "absent.cu"}, 1, "io", {"absent.cu"});
  check_refused({"run", "future.ptx", "i32:zeros:1"}, 1, "wrong_target", {"9.9"});
  check_refused({"run", "hopper_only.cu"}, 1, "compile_failed", {"needs sm_90a"}, {"DEVICES=sm_86"});
}

TEST_CASE("a wrong command line exits 2") {
  without_gpu({"frobnicate"}).expect(2, {"frobnicate"});
  check_refused({"run"}, 2, "", {});
  check_refused(put({"--gird", "1"}), 2, "", {"--gird"});
  check_refused(put({"--grid", "many"}), 2, "", {"many"});
  check_refused(put({"--repeat", "-1"}), 2, "", {"--repeat"});
  check_refused(put({"--timeout", "soon"}), 2, "", {"--timeout"});
  check_refused(put({"--print", "nothing"}), 2, "", {"nothing"});
  check_refused(put({"--save", "nothing=x.npy"}), 2, "", {"nothing"});
  check_refused(put({"--set", "nothing=1"}), 2, "", {"nothing"});
}

TEST_CASE("a command line that doesn't fit the kernel exits 2") {
  check_refused(gain({"zeros:4", "2.5", "4", "5"}), 2, "bad_argument", {"gain", "3 arguments"});
  check_refused(gain({"out=zeros:4", "factor=2.5", "count=2.5"}), 2, "bad_argument", {"count", "2.5"});
  check_refused(gain({"count=1", "count=2"}), 2, "bad_argument", {"count"});
  check_refused({"run", "names.cu", "-k", "plian"}, 2, "not_found", {"plian", "'plain'"});
  check_refused({"run", "names.cu", "-k", "twin"}, 2, "ambiguous", {"twin(int*", "twin(float*"});
  check_refused({"run", "launch_bounds.cu", "n=1000", "--block", "256"}, 2, "bad_launch", {"256", "128"});
  check_refused({"run", "big_shared.cu", "zeros:1", "16384", "--shared", "1M"}, 2, "bad_launch",
                {"1,048,576", "1,024", "232,448"});
}

TEST_CASE("a machine that lacks something exits 3") {
  check_refused(put(), 3, "unavailable", {"GPU"}, {"DEVICES=none"});
  check_refused(put(), 3, "unavailable", {"driver"}, {"FAIL=cuInit:803"});
  check_refused(put({"--device", "5"}), 3, "unavailable", {"5", "2"});
}

TEST_CASE("with no GPU, run does all it can and exits 3; a dry run exits 0") {
  const Words words{"run", "launch_bounds.cu", "n=1000"};
  const Outcome text = without_gpu(words);
  text.expect(3, {"nothing was launched", "NVIDIA driver"});
  check_contains(text.out, {"mark", "1000"});
  CHECK_MESSAGE(detail::split(detail::trim(text.err), '\n').size() == 1, text);
  without_gpu(joined(words, {"--dry-run"})).expect(0, {"mark", "sm_90"});

  for (const auto& [more, status] : {std::pair{Words{"--json"}, 3}, {Words{"--json", "--dry-run"}, 0}}) {
    const Outcome outcome = without_gpu(joined(words, more));
    INFO(outcome);
    const Json result = outcome.json(status);
    CHECK_EQ(result["kernel"]["name"].text(), "mark");
    CHECK_EQ(result["launched"].dump(), "false");
    CHECK_MESSAGE(result["block"].dump() == "null", "an automatic block is left undecided");
    for (const Json& cost : result["costs"].items()) CHECK_NE(cost["phase"].text(), "first_launch");
  }
}

TEST_CASE("with no GPU, a mistake is still a mistake") {
  without_gpu(gain({"count=2.5"})).expect(2, {"count", "2.5"});
  without_gpu(gain({"count=2.5", "--dry-run"})).expect(2, {"count", "2.5"});
  without_gpu({"run", "launch_bounds.cu", "--block", "256", "--dry-run"}).expect(2, {"128"});
}

TEST_CASE("a dry run launches and saves nothing, even with a GPU") {
  const Scratch scratch;
  const StandInOutcome outcome = on_stand_in(put({"--dry-run", "--save", "arg0=" + (scratch / "out.npy").string()}));
  outcome.expect(0, {"put"});
  CHECK(outcome.launches.empty());
  CHECK(std::filesystem::is_empty(scratch.path()));
}

TEST_CASE("JSON stays valid whatever bytes a name holds") {
  const Scratch scratch;
  const std::string odd = "a\"b\\c\t\x01\xff\xc3.cu";
  const auto file = scratch.write(odd, "__global__ void k(int* out) {}");
  CHECK_EQ(without_gpu({"inspect", file, "--json"}).json()["kernels"].items().size(), 1);
  check_contains(without_gpu({"run", odd, "--json"}).json(1)["error"]["message"].text(), {"a\"b\\c"});
  CHECK_EQ(without_gpu(put({"-k", odd, "--json"})).json(2)["error"]["code"].text(), "not_found");
  check_contains(on_stand_in(put({"--json"}), {"PRINT=" + odd}).json()["output"].text(), {"a\"b\\c\t\x01"});
}

}  // namespace
}  // namespace cukload::test
