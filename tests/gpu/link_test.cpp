// Linked and assembled code, by its results.

#include "gpu/fixture.hpp"
#include "support/os/process.hpp"

#include <array>

namespace cukload::test {
namespace {

int launched_result(const Module& module, std::string_view kernel) {
  const auto out = gpu().upload(std::array{0});
  module.kernel(kernel).launch({.grid = 1, .block = 1}, out);
  return out.download().at(0);
}

Module load_linked(const Input& input, CompileOptions options = {}) {
  options.gpu = gpu().info().arch;
  return gpu().load(compile(input, options));
}

/// A file as source, as PTX, as relocatable code and as LTO-IR.
std::vector<Input> forms_of(std::string_view name) {
  const Source source = Source::file(case_file(name));
  const std::string& arch = gpu().info().arch;
  return {source, Compiler().compile_object(source, {.targets = {"compute_75"}}),
          Compiler().compile_object(source, {.targets = {arch}}),
          Compiler().compile_object(source, {.targets = {arch}, .lto = true})};
}

TEST_CASE("every mix of forms gives the same result, with and without LTO") {
  const std::vector<Input> callers = forms_of("caller.cu");
  std::vector<Input> callees = forms_of("callee.cu");
  // nvcc builds these for sm_80 and later.
  if (!skip_if(gpu().info().arch == "sm_75", "this needs a GPU of sm_80 or later")) {
    for (const char* name : {"callee.fatbin", "callee.o", "libcallee.a"}) {
      callees.emplace_back(built_file("tests/compile/link") / name);
    }
  }
  for (std::size_t caller = 0; caller < callers.size(); ++caller) {
    for (std::size_t callee = 0; callee < callees.size(); ++callee) {
      for (const bool lto : {false, true}) {
        INFO("caller ", caller, ", callee ", callee, ", LTO ", lto);
        CHECK_EQ(launched_result(load_linked(callers[caller], {.link = {callees[callee]}, .lto = lto}), "caller"), 34);
      }
    }
  }
}

TEST_CASE("the host sets and reads globals after LTO") {
  const Module module = load_linked(case_file("globals.cu"), {.lto = true});
  module.set("step", 9);
  CHECK_EQ(launched_result(module, "work"), 9);
  CHECK_EQ(module.get<int>("last_status"), 77);
}

TEST_CASE("a kernel launches a kernel") {
  const Source source = Source::text("nested.cu", R"(
    __global__ void child(int* out) { atomicAdd(out, 1); }
    __global__ void parent(int* out) { child<<<3, 32>>>(out); })");
  for (const bool lto : {false, true}) CHECK_EQ(launched_result(load_linked(source, {.lto = lto}), "parent"), 96);
}

TEST_CASE("a fatbin runs as machine code, and as PTX") {
  const std::string other = gpu().info().arch == "sm_75" ? "sm_90" : "sm_75";
  for (const std::string& target : {gpu().info().arch, std::string("compute_75")}) {
    const Image fatbin =
        compile(case_file("caller.cu"), {.targets = {other, target}, .link = {case_file("callee.cu")}, .lto = true});
    CHECK_EQ(fatbin.select(gpu().info().arch).targets().at(0), target);
    const Module module = gpu().load(fatbin);
    CHECK_EQ(module.image().targets().at(0), gpu().info().arch);
    CHECK_EQ(launched_result(module, "caller"), 34);
  }
}

TEST_CASE("assembled PTX calls printf and malloc") {
  // On the device, printf gives the number of its arguments.
  const Source source = Source::text("say.cu", R"(__global__ void say(int* out) {
    volatile int* kept = static_cast<int*>(malloc(sizeof(int)));
    *kept = printf("assembled PTX says %d and %d\n", 1, 2);
    *out = *kept + 40;
    free(const_cast<int*>(kept));
  })");
  const Module module = load_linked(compile(source, {.targets = {"compute_75"}}));
  CHECK(module.image().format() == ImageFormat::cubin);
  CHECK_EQ(launched_result(module, "say"), 42);
}

TEST_CASE("the fused example matches the CPU") {
  const detail::ProcessResult result =
      detail::run_process({.words = {built_file("examples/fused_elementwise"), "square", "negate", "sigmoid"}});
  CHECK_MESSAGE(result.status == 0, result.err);
  check_contains(result.out, {"with LTO: 0 calls", "match the CPU"});
}

}  // namespace
}  // namespace cukload::test
