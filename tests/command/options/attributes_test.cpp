// Launch attributes, tensor maps and warm-up, from the command line.

#include "harness/command/machines.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

Words put(const Words& rest) { return joined({"run", "today.ptx", "i32:zeros:64", "--block", "8"}, rest); }
Words shipped(const std::string& name, const Words& rest = {}) {
  return joined({"run", project_file("kernels/" + name + ".cu")}, rest);
}

TEST_CASE("a dry run shows each attribute, in text and in JSON") {
  const Words words = put({"--grid", "8", "--cluster", "4", "--dependent", "--priority", "-1", "--carveout", "50",
                           "--warm-up", "--dry-run"});
  without_gpu(words).expect(0, {"in clusters of 4, dependent, priority -1, carve-out 50%, after a warm-up"});
  const Json result = without_gpu(joined(words, {"--json"})).json();
  CHECK_EQ(result["cluster"].dump(), "[4,1,1]");
  CHECK_EQ(result["cooperative"].dump(), "false");
  CHECK_EQ(result["dependent"].dump(), "true");
  CHECK_EQ(result["priority"].dump(), "-1");
  CHECK_EQ(result["carveout"].dump(), "50");
  CHECK_EQ(result["warm_up"].dump(), "null");
}

TEST_CASE("a wrong attribute is refused with no GPU") {
  without_gpu(put({"--grid", "6", "--cluster", "4", "--dry-run"})).expect(2, {"grid of 6", "clusters of 4"});
  without_gpu(put({"--cluster", "0", "--dry-run"})).expect(2, {"--cluster"});
  without_gpu(put({"--carveout", "101", "--dry-run"})).expect(2, {"101", "100"});
  without_gpu(put({"--priority", "high", "--dry-run"})).expect(2, {"--priority", "high"});
}

TEST_CASE("a cooperative launch with no grid takes the largest, and shows it") {
  without_gpu(put({"--cooperative", "--dry-run"})).expect(0, {"as many blocks of 8 threads as the GPU runs at once"});
  const StandInOutcome outcome = on_stand_in(put({"--cooperative", "--json"}));
  INFO(outcome);
  const Json result = outcome.json();
  CHECK_GE(result["grid"].at(0).number(), result["device"]["multiprocessors"].number());
  REQUIRE_EQ(outcome.launches.size(), 1);
  check_contains(outcome.launches.front(), {' ' + result["grid"].at(0).dump() + ",1,1 8,1,1 "});
}

TEST_CASE("a warm-up is reported with its steps, and the loading mode is a cost's note") {
  on_stand_in(put({"--warm-up"})).expect(0, {"\nwarm-up\n", "warm_up"});
  const Json result = on_stand_in(put({"--warm-up", "--json"})).json();
  double reserved = 0;
  for (const Json& step : result["warm_up"]["steps"].items()) reserved += step["reserved_bytes"].number();
  CHECK_FALSE(result["warm_up"]["steps"].items().empty());
  CHECK_EQ(result["warm_up"]["reserved_bytes"].number(), reserved);
  check_contains(result["costs"].dump(), {"\"warm_up\"", "\"note\":", "lazy"});
}

TEST_CASE("a file's comment may hold attributes") {
  const Scratch scratch;
  const auto file = scratch.write("k.cu",
                                  "// cukload: --grid 4 --cluster 2 --priority -2 --carveout 10 --dependent --warm-up\n"
                                  "__global__ void k() {}\n");
  without_gpu({"run", file, "--carveout", "0", "--dry-run"})
      .expect(0, {"in clusters of 2, dependent, priority -2, carve-out 0%, after a warm-up"});
}

TEST_CASE("a tensor map binds to a kernel from source, PTX or a cubin") {
  const Scratch scratch;
  const auto source = scratch.write(
      "k.cu",
      "#include <cuda.h>\n__global__ void k(int first, const __grid_constant__ CUtensorMap map, int last) {}\n");
  for (const char* name : {"k.ptx", "k.cubin"}) without_gpu({"compile", source, "-o", scratch / name}).expect(0);
  for (const char* name : {"k.cu", "k.ptx", "k.cubin"}) {
    const StandInOutcome outcome =
        on_stand_in({"run", scratch / name, "1", "tma:@x:8x8", "2", "--buffer", "x=f16:rand:32x64", "--json"});
    INFO(outcome);
    CHECK_EQ(outcome.launches.size(), 1);
    const Json params = outcome.json()["kernel"]["params"];
    CHECK_EQ(params.at(1)["size"].number(), 128);
    CHECK_EQ(params.at(2)["offset"].number(), params.at(1)["offset"].number() + 128);
  }
  without_gpu({"run", source, "--dry-run"}).expect(2, {"map=tma:@x:64x64"});
}

TEST_CASE("a dry run checks tensor maps against their rules") {
  without_gpu(shipped("tma_pipeline", {"--dry-run"})).expect(0, {"rows=1024", "columns=1024"});
  without_gpu(shipped("tma_pipeline", {"--buffer", "x=f32:rand:10x10", "--dry-run"}))
      .expect(2, {"tma:@x:16x256", "multiple of 16 bytes"});
}

}  // namespace
}  // namespace cukload::test
