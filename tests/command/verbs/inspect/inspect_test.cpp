// `cukload inspect` and `cukload doctor`.

#include "harness/command/machines.hpp"

namespace cukload::test {
namespace {

std::string column(const Json& rows, std::string_view key) {
  std::string values;
  for (const Json& row : rows.items()) values += (values.empty() ? "" : " ") + row[key].dump();
  return values;
}

TEST_CASE("inspect shows the signatures in source, with no GPU") {
  without_gpu({"inspect", "arguments.cu"}).expect(0, {"gain(float* out, float factor, long long count)", "sm_90"});

  const Outcome outcome = without_gpu({"inspect", "arguments.cu", "--arch", "sm_80", "--json"});
  INFO(outcome);
  const Json width = outcome.json()["kernels"].named("width");
  CHECK_EQ(width["symbol"].text(), "width");
  CHECK_EQ(width["arch"].text(), "sm_80");
  CHECK_GT(width["registers"].number(), 0);
  CHECK_EQ(width["local_bytes"].dump(), "0");
  CHECK_EQ(column(width["params"], "offset"), "0 16 32 40");
  CHECK_EQ(column(width["params"], "size"), "1 16 8 2");
  CHECK_EQ(column(width["params"], "name"), R"("tag" "s" "out" "bias")");
  CHECK_EQ(column(width["params"], "type"), R"("char" "Span" "long long*" "short")");
}

TEST_CASE("inspect takes nvcc's spellings") {
  const Json result = without_gpu({"inspect", project_file("kernels/matmul.cu"), "-DTILE=32", "-arch=sm_86",
                                   "-std=c++20", "-lineinfo", "--use_fast_math", "-maxrregcount=32", "--json"})
                          .json();
  CHECK_EQ(result["kernels"].at(0)["shared_bytes"].dump(), "8192");
  CHECK_EQ(result["kernels"].at(0)["arch"].text(), "sm_86");
  CHECK_LE(result["kernels"].at(0)["registers"].number(), 32);
}

TEST_CASE("inspect reads prebuilt images") {
  const Json put = without_gpu({"inspect", "today.ptx", "--json"}).json()["kernels"].named("put");
  CHECK_EQ(put["arch"].text(), "compute_75");
  CHECK_EQ(column(put["params"], "size"), "8");

  const Json kernels =
      without_gpu({"inspect", built_file("tests/images/vadd_zstd.fatbin"), "--json"}).json()["kernels"];
  check_contains(column(kernels, "arch"), {"sm_80", "sm_90", "compute_80"});
  CHECK_EQ(column(kernels.named("vadd")["params"], "type"), R"("const float*" "const float*" "float*" "int")");
}

TEST_CASE("doctor shows what was found") {
  on_stand_in({"doctor"}, {"DEVICES=sm_86,sm_90"})
      .expect(0, {"NVRTC", "nvdisasm", "Stand-in GPU 0", "sm_86", "Stand-in GPU 1"});
  check_contains(on_stand_in({"doctor", "--json"}).json().dump(), {"Stand-in GPU 1"});
}

TEST_CASE("doctor needs no GPU, and says that there is none") {
  without_gpu({"doctor"})
      .expect(0,
              {"NVRTC", "nvJitLink", "nvFatbin", "worker", "cache", "missing", "can compile source", "can't launch"});
  const Json result = without_gpu({"doctor", "--json"}).json();
  CHECK_EQ(result["can_compile"].dump(), "true");
  CHECK_EQ(result["can_launch"].dump(), "false");
}

}  // namespace
}  // namespace cukload::test
