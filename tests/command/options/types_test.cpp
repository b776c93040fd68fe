// Enums, textures, kinds that can't be given and Triton's kernels, from source to the driver's calls.

#include "harness/command/machines.hpp"
#include "support/os/file.hpp"

namespace cukload::test {
namespace {

Words one_thread(const std::string& kernel, const Words& rest) {
  return joined({"run", "types.cu", "-k", kernel, "--grid", "1", "--block", "1"}, rest);
}

Outcome dry_run(const std::string& kernel, const Words& rest) {
  return without_gpu(one_thread(kernel, joined(rest, {"--dry-run"})));
}

TEST_CASE("an enumerator's name gives its number, from the cache too") {
  dry_run("modes", {"mode=Max", "level=High"}).expect(0, {"mode=5", "level=8"});
  dry_run("modes", {"zeros:2", "ops::Mode::Back", "Low"}).expect(0, {"mode=-2", "level=7"});
  dry_run("modes", {"mode=Wide"}).expect(0, {"mode=32"});
  dry_run("modes", {"mode=Meen"}).expect(2, {"did you mean 'Mean'"});
  dry_run("modes", {"mode=Odd"}).expect(2, {"give its number"});
  dry_run("modes", {"mode=200"}).expect(2, {"-128..127"});
}

TEST_CASE("a kind of parameter that can't be given is refused by name") {
  dry_run("apply", {}).expect(2, {"function pointer"});
  dry_run("apply", {"function=f32:zeros:4"}).expect(2, {"function pointer"});
  dry_run("apply", {"function=null"}).expect(0);
  dry_run("paint", {"1"}).expect(2, {"surface object"});
}

TEST_CASE("a texture is never assumed, and is checked with no GPU") {
  dry_run("fetch", {}).expect(2, {"cudaTextureObject_t table", "table=tex:@x"});
  dry_run("fetch", {"table=5"}).expect(2, {"takes a texture"});
  dry_run("fetch", {"table=tex:@x", "--buffer", "x=i32:iota:40"}).expect(0, {"n=40"});
  const auto refused = [](const std::string& buffer, const std::string& options, std::string_view why) {
    dry_run("sample", {"image=tex:@x" + options, "--buffer", "x=" + buffer}).expect(2, {why});
  };
  refused("f64:ones:4x4", "", "not f64");
  refused("i32:ones:4x4", ":linear", "can't interpolate i32");
  refused("f32:ones:4x4", ":wrap", "add :normalized");
  refused("f32:ones:4x4", ":cubic", "no option 'cubic'");
  refused("f32:ones:4x6", ":vec4", "texels of 4");
  refused("f32:ones:2x2x2x2", "", "4 dimensions");
}

TEST_CASE("a texture over a buffer, and one over an array in a struct, are launched") {
  for (const Words& words : {one_thread("fetch", {"table=tex:@x", "--buffer", "x=i32:iota:4"}),
                             one_thread("texel", {"layer=i32:2,tex:@x:vec4", "--buffer", "x=f32:iota:2x3x4"})}) {
    const StandInOutcome outcome = on_stand_in(words);
    outcome.expect(0);
    CHECK_EQ(outcome.launches.size(), 1);
  }
}

TEST_CASE("Triton's hidden parameters and shared memory come from its metadata") {
  const Scratch scratch;
  const auto file = scratch.write("mirror.ptx", detail::read_file(case_file("like_triton.ptx")));
  const Words words{"run", file, "i32:zeros:64", "100", "--grid", "1", "--dry-run"};
  without_gpu(words).expect(2, {"mirror.json", "--shared"});
  without_gpu(joined(words, {"--shared", "256"})).expect(0, {"arg2=null", "arg3=null", "Triton", "--block 64"});

  const std::string start = R"({"num_warps": 2, "shared": 256, "profile_scratch_size": 0, )";
  scratch.write("mirror.json", start + R"("name": "mirror", "global_scratch_size": 0})");
  without_gpu(words).expect(0, {"arg2=null", "arg3=null", "--shared 256"});
  scratch.write("mirror.json", start + R"("name": "mirror", "global_scratch_size": 128})");
  without_gpu(words).expect(0, {"arg2=u8:zeros:128", "128 bytes for each block"});
  scratch.write("mirror.json", start + R"("name": "another", "global_scratch_size": 0})");
  without_gpu(words).expect(2, {"--shared"});
}

}  // namespace
}  // namespace cukload::test
