#include "harness/toolkit.hpp"
#include "runtime/fixture.hpp"
#include "support/os/file.hpp"

#include <vector>

namespace cukload::test {
namespace {

constexpr std::string_view tiny = "extern \"C\" __global__ void tiny(int* out) { *out = 1; }";

std::string loaded_target(const Device& gpu, const std::filesystem::path& path) {
  return gpu.load(path).image().targets().at(0);
}

TEST_CASE_FIXTURE(WithStandIn, "a file's form is told by its content") {
  const Device gpu;
  const Scratch scratch;
  const auto out = gpu.allocate<float>(1);
  for (const auto& path : {project_file("kernels/vadd.cu"), project_file("ptx/vadd.ptx"),
                           built_file("tests/images/vadd.cubin"), built_file("tests/images/vadd_zstd.fatbin")}) {
    CAPTURE(path);
    const Kernel vadd = gpu.load(scratch.write("misnamed.txt", detail::read_file(path))).kernel("vadd");
    vadd.launch(one_thread, out, out, out, 1);
    CHECK_EQ(last_launch().symbol, vadd.info().symbol);
    CHECK_EQ(last_launch().params.size(), 4);
  }
}

TEST_CASE_FIXTURE(WithStandIn, "the fatbin member that suits the device is loaded") {
  const auto fatbin = built_file("tests/images/vadd_lz4.fatbin");
  for (const auto& [arch, member] : {std::pair{90, "sm_90"}, {86, "sm_80"}, {120, "compute_80"}}) {
    stand_in::set_arch(1, arch);
    // With no toolkit to assemble it, PTX goes to the driver as it is.
    CHECK_EQ(loaded_target(Device(1, Compiler({.toolkit = "/no/toolkit"})), fatbin), member);
  }
  // An older toolkit may or may not come with an nvJitLink that knows this target.
  const std::string assembled = loaded_target(Device(1), fatbin);
  CHECK((assembled == "sm_120" || (nvrtc_version() < 12080 && assembled == "compute_80")));
  stand_in::set_arch(1, 75);
  stand_in::clear();
  check_error(ErrorCode::wrong_target, {"sm_75", "sm_80", "sm_90", "compute_80"},
              [&] { (void)Device(1).load(fatbin); });
  check_error(ErrorCode::wrong_target, {"sm_75", "sm_90"}, [&] { (void)Device(1).load(kernels()); });
  CHECK_EQ(count_calls("cuModuleLoadDataEx"), 0);
}

TEST_CASE_FIXTURE(WithStandIn, "source is compiled for the device at hand") {
  stand_in::set_arch(1, 86);
  CHECK_EQ(Device(1).load(Source::text("tiny.cu", tiny)).image().targets().at(0), "sm_86");
  CHECK_EQ(loaded_target(Device(0), case_file("hopper_only.cu")), "sm_90a");
  CHECK_THROWS_WITH_AS((void)Device(1).load(case_file("hopper_only.cu")), doctest::Contains("sm_90a"), Error);
}

TEST_CASE_FIXTURE(WithStandIn, "source becomes PTX for a device that is newer than NVRTC") {
  stand_in::set_arch(1, 990);
  const Module module = Device(1).load(Source::text("tiny.cu", tiny));
  CHECK(module.image().format() == ImageFormat::ptx);
  module.kernel("tiny").launch(one_thread, nullptr);
  CHECK_EQ(last_launch().symbol, "tiny");
}

TEST_CASE_FIXTURE(WithStandIn, "PTX that is too new is refused with both versions") {
  const std::string newest =
      std::to_string(driver_version() / 1000 - 4) + "." + std::to_string(driver_version() % 1000 / 10);
  check_error(ErrorCode::wrong_target, {"future.ptx", "9.9", newest},
              [] { (void)Device().load(case_file("future.ptx")); });
}

TEST_CASE_FIXTURE(WithStandIn, "a damaged image never reaches the driver") {
  const Device gpu;
  const Scratch scratch;
  const std::string cubin = detail::read_file(built_file("tests/images/vadd.cubin"));
  const std::string fatbin = detail::read_file(built_file("tests/images/vadd_plain.fatbin"));
  for (const std::string& bytes : {std::string(), cubin.substr(0, cubin.size() / 2), fatbin.substr(0, 100)}) {
    check_error(ErrorCode::bad_image, {"damaged.bin"}, [&] { (void)gpu.load(scratch.write("damaged.bin", bytes)); });
  }
  check_error(ErrorCode::io, {"absent.cu"}, [&] { (void)gpu.load(scratch / "absent.cu"); });
  CHECK_EQ(count_calls("cuModuleLoadDataEx"), 0);
}

TEST_CASE_FIXTURE(WithStandIn, "kernels are resolved by the names that people type") {
  const Module module = Device().load(case_file("names.cu"), {.instantiate = {"fill<int, 7>"}});
  for (const char* name : {"plain", "file_local", "hidden", "geo::nested", "nested", "twin(int*)", "fill<int,7>"}) {
    module.kernel(name).launch(one_thread, nullptr);
    CHECK_EQ(last_launch().symbol, module.image().kernel(name).symbol);
  }
  check_error(ErrorCode::ambiguous, {"twin(int*", "twin(float*"}, [&] { (void)module.kernel("twin"); });
  check_error(ErrorCode::not_found, {"plian", "plain"}, [&] { (void)module.kernel("plian"); });
  check_error(ErrorCode::not_found, {"instantiate"}, [&] { (void)module.kernel("fill<int, 8>"); });
}

TEST_CASE("learning a source's types adds nothing to its image") {
  const Image image = compile(Source::text("own.cu",
                                           "namespace { __device__ short count; }\n"
                                           "#if 0\n__device__ int left_out;\n#endif\n"
                                           "extern \"C\" __global__ void next(int* out) { *out = count++; }\n"));
  CHECK_EQ(image.kernel("next").signature(), "next(int* out)");
  CHECK_EQ(image.global("count").type.name, "short");
  CHECK_EQ(image.kernels().size(), 1);
  CHECK_EQ(image.globals().size(), 1);
}

TEST_CASE_FIXTURE(WithStandIn, "costs list each phase in order, and add no wait") {
  const Device gpu(0, Compiler({.cache = false}));
  const Kernel kernel = gpu.load(Source::text("tiny.cu", tiny)).kernel("tiny");
  CHECK_FALSE(kernel.costs().has(Phase::first_launch));
  kernel.launch(one_thread, nullptr);
  const Costs costs = kernel.costs();
  CHECK_EQ(count_waits(), 0);

  std::vector<Phase> seen;
  for (const Cost& cost : costs.phases()) {
    CHECK_GE(cost.ms, 0);
    if (cost.phase != Phase::driver_init && cost.phase != Phase::read) seen.push_back(cost.phase);
  }
  CHECK(seen == std::vector{Phase::context, Phase::compile, Phase::module_load, Phase::resolve, Phase::first_launch});

  kernel.launch(one_thread, nullptr);
  CHECK_EQ(kernel.costs().ms(Phase::first_launch), costs.ms(Phase::first_launch));
  CHECK_EQ(kernel.costs().phases().size(), costs.phases().size());
}

}  // namespace
}  // namespace cukload::test
