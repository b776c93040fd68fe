// Which compiler gets a source, and what is said about that.

#include "harness/stored_values.hpp"
#include "harness/toolkit.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

constexpr CompilerChoice automatic = CompilerChoice::automatic;
constexpr std::string_view tells_compilers_apart = R"(
__global__ void k(int* out) {
#ifdef __CUDACC_RTC__
  *out = 1;
#else
  *out = 2;
#endif
}
)";

void check_choice(const Image& image, std::string_view compiler, Dialect dialect, std::string_view reason) {
  CHECK_EQ(image.origin().compiler, compiler);
  CHECK(image.origin().dialect == dialect);
  check_contains(image.origin().compiler_reason, {reason});
}

TEST_CASE("with -default-device, a source may use both standard headers and unmarked functions") {
  const Source source = text(
      "#include <cstdint>\nstd::int32_t seven() { return 7; }\n"
      "__global__ void k(int* out) { out[0] = seven(); }");
  CHECK_EQ(stored_by(ptx_of(source, {.flags = {"-default-device"}})), "k: 7");
  check_error(ErrorCode::compile_failed, {"cstdint"},
              [&] { return ptx_of(source, {.flags = {"-default-device"}, .dialect = Dialect::nvrtc}); });
}

TEST_CASE("flags that choose the kind of result mean the same as the fields") {
  const Source source = text("__global__ void __launch_bounds__(__CUDA_ARCH__) k() {}");
  const auto targets = [&](std::vector<std::string> flags) {
    return detail::join(compile(source, {.flags = std::move(flags)}).targets(), " ");
  };
  CHECK_EQ(targets({"-arch=compute_75"}), "compute_75");
  CHECK_EQ(targets({"-arch", "sm_80", "-ptx"}), "compute_80");
  CHECK_EQ(targets({"-arch=sm_.", "-o", "k.o", "-dlto"}), "sm_90");
  CHECK_EQ(compile(source, {.flags = {"-arch=compute_80", "-code=sm_90"}}).kernel("k").max_threads, 800);
  CHECK(Compiler().compile_object(source, {.flags = {"-dlto"}}).format() == ObjectFormat::lto_ir);
}

TEST_CASE("a source that is declared to be for NVRTC is compiled exactly as written") {
  for (const CompilerChoice compiler : {automatic, CompilerChoice::nvrtc}) {
    const Image image =
        ptx_of(case_file("library/default_device.cu"), {.flags = {"-default-device"}, .compiler = compiler});
    CHECK_EQ(stored_by(image), "k: 2");
    check_choice(image, "nvrtc", Dialect::nvrtc, "declared");
    CHECK_EQ(stored_by(ptx_of(case_file("parity/null.cu"), {.compiler = compiler, .dialect = Dialect::nvrtc})),
             "k: 1 4");
  }
  check_error(ErrorCode::compile_failed, {"M_PI"},
              [] { (void)ptx_of(case_file("no_includes.cu"), {.dialect = Dialect::nvrtc}); });
  check_error(ErrorCode::bad_option, {"dialect"},
              [] { (void)ptx_of(text(""), {.compiler = CompilerChoice::nvcc, .dialect = Dialect::nvrtc}); });
}

TEST_CASE("a source that tests for NVRTC gets it, unless it is a host program or is declared to be nvcc's") {
  const std::string program = std::string(tells_compilers_apart) + "#ifndef __CUDACC_RTC__\nint main() {}\n#endif";
  for (const CompilerChoice compiler : {automatic, CompilerChoice::nvrtc}) {
    const Image image = ptx_of(text(tells_compilers_apart), {.compiler = compiler});
    CHECK_EQ(stored_by(image), "k: 1");
    check_choice(image, "nvrtc", Dialect::nvrtc, "__CUDACC_RTC__");
    CHECK_EQ(stored_by(ptx_of(text(program), {.compiler = compiler})), "k: 2");
    CHECK_EQ(stored_by(ptx_of(text(tells_compilers_apart), {.compiler = compiler, .dialect = Dialect::nvcc})), "k: 2");
  }
  CHECK_EQ(stored_by(ptx_of(text("#include <vector>" + std::string(tells_compilers_apart)))), "k: 2");
}

TEST_CASE("a header for NVRTC may leave its functions unannotated") {
  const Scratch folder;
  folder.write("library.h", "#ifdef __CUDACC_RTC__\ninline int answer() { return 3; }\n#endif");
  const Image image =
      ptx_of(folder.write("k.cu", "#include \"library.h\"\n__global__ void k(int* out) { *out = answer(); }"));
  CHECK_EQ(stored_by(image), "k: 3");
}

TEST_CASE("whatever bare NVRTC compiles is compiled") {
  for (const CompilerChoice compiler : {automatic, CompilerChoice::nvrtc}) {
    for (const std::string name :
         {"rtc_branch", "rtc_only", "gnu_branch", "int128", "own_thrust", "own_is_same", "own_constants"}) {
      // CUDA 12.4's Thrust includes <cstddef>, which bare NVRTC lacks.
      if (name == "own_thrust" && skip_before_nvrtc(13000)) continue;
      CHECK_MESSAGE(stored_by(ptx_of(case_file("for_nvrtc/" + name + ".cu"), {.compiler = compiler})) == "k: 7919",
                    name);
    }
  }
  check_choice(ptx_of(case_file("for_nvrtc/own_constants.cu")), "nvrtc", Dialect::nvrtc, "fails with nvcc's meaning");
}

TEST_CASE("an error in a kernel is reported, though bare NVRTC would skip that kernel") {
  check_error(ErrorCode::compile_failed, {"misspelt"},
              [] { (void)ptx_of(text("#ifdef __NVCC__\n__global__ void k() { misspelt(); }\n#endif")); });
}

TEST_CASE("a main in a header makes a host program") {
  const Scratch folder;
  folder.write("app.h", "#ifndef __CUDACC_RTC__\nint main() {}\n#endif");
  CHECK_EQ(stored_by(ptx_of(folder.write("k.cu", "#include \"app.h\"" + std::string(tells_compilers_apart)))), "k: 2");
}

TEST_CASE("__float128 is on where the target has it") {
  if (skip_before_nvrtc(12080)) return;
  CHECK_EQ(stored_by(ptx_of(case_file("for_nvrtc/float128.cu"), {.targets = {"compute_100"}})), "k: 7919");
}

TEST_CASE("by default, only a file that needs no edit goes to NVRTC") {
  check_choice(ptx_of(case_file("std_headers.cu"), {.compiler = automatic}), "nvrtc", Dialect::nvcc, "needs no edit");
  check_choice(ptx_of(case_file("whole_program.cu"), {.compiler = automatic}), "nvcc", Dialect::nvcc, "host code");
  check_choice(ptx_of(case_file("plain_helper.cu"), {.compiler = automatic}), "nvcc", Dialect::nvcc,
               "plain_helper.cu:1");
  check_choice(ptx_of(text("typedef int V __attribute__((vector_size(16)));"), {.compiler = automatic}), "nvcc",
               Dialect::nvcc, "vector_size");
  check_choice(ptx_of(case_file("whole_program.cu")), "nvrtc", Dialect::nvcc, "NVRTC was asked for");
}

TEST_CASE("the edited text serves where nvcc stops only at host code or a host library's header") {
  for (const std::string host : {"int main() { slip; }", "#include <torch/extension.h>"}) {
    const Image image = ptx_of(text("__global__ void k(int* out) { *out = 1; }\n" + host), {.compiler = automatic});
    check_choice(image, "nvrtc", Dialect::nvcc, "nvcc failed: k.cu:2");
  }
}

TEST_CASE("a header that isn't found is an error, unless it is declared to be host code") {
  const std::filesystem::path file = case_file("library/missing_header.cu");
  for (const CompilerChoice compiler : {automatic, CompilerChoice::nvrtc, CompilerChoice::nvcc}) {
    check_error(ErrorCode::compile_failed, {"missing_header.cu:2", "app/float_lanes.h", "-I", "--without-header"},
                [&] { (void)ptx_of(file, {.compiler = compiler}); });
    const Image image = ptx_of(file, {.compiler = compiler, .without_headers = {"app/*"}});
    CHECK_EQ(stored_by(image), "k: 1");
    CHECK_EQ(image.origin().compiler, compiler == CompilerChoice::nvrtc ? "nvrtc" : "nvcc");
  }
}

TEST_CASE("text that is no C++ is an error") {
  for (const char* code :
       {"NOT CUDA C!", "just some words;", "Sure! Here it is:\nint main() {}\n__global__ void k() {}",
        "__global__ void k() {}\nint main() {}\nThat is all"}) {
    INFO(code);
    check_error(ErrorCode::compile_failed, {"k.cu:"}, [&] { (void)ptx_of(text(code)); });
  }
}

TEST_CASE("an instance is found by the very text that asked for it") {
  const Source source = text(R"(
#include <cuda/std/array>
enum class Op { add, mul };
using real = double;
template <Op O> __global__ void k(int* out) { *out = int(O); }
template <int N> __global__ void n(int* out) { *out = N; }
template <class T> __global__ void t(T* out) {})");
  const std::vector<std::string> names{"k<Op::mul>", "n<3+4>", "t<real>", "t<cuda::std::array<int,2>>", "n<3>"};
  for (const CompilerChoice compiler : {CompilerChoice::nvrtc, CompilerChoice::nvcc}) {
    const Image image = ptx_of(source, {.instantiate = names, .compiler = compiler});
    CHECK_EQ(image.kernel("k<Op::mul>").symbol, "_Z1kIL2Op1EEvPi");
    CHECK_EQ(image.kernel("n<3+4>").name, "n<7>");
    CHECK_EQ(image.kernel("n<3>").name, "n<3>");
    CHECK_EQ(image.kernel("t<real>").name, "t<double>");
    CHECK_EQ(image.kernel("t<cuda::std::array<int,2>>").params[0].type.element_size, 8);
  }
}

}  // namespace
}  // namespace cukload::test
