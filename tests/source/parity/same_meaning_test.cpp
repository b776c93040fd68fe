// NVRTC gives a file the meaning that it has under nvcc, or refuses it. Every value here is nvcc's.

#include "harness/stored_values.hpp"
#include "harness/toolkit.hpp"
#include "harness/variable.hpp"
#include "support/toolkit/toolkit.hpp"

#include <fmt/core.h>

namespace cukload::test {
namespace {

/// A kernel on the file's last line that stores one value.
Source storing(std::string_view before, std::string_view value) {
  return text(fmt::format("{}\n__global__ void k(int* out) {{ *out = {}; }}", before, value));
}

void check_stores(std::string_view before, std::string_view value, int expected) {
  INFO(before, " ", value);
  const Image image = ptx_of(storing(before, value));
  CHECK_EQ(stored_by(image), fmt::format("k: {}", expected));
  CHECK(image.origin().dialect == Dialect::nvcc);
}

void check_refused(std::string_view before, std::string_view value, std::string_view error) {
  check_error(ErrorCode::compile_failed, {error, "--compiler auto", "--dialect nvrtc"},
              [&] { (void)ptx_of(storing(before, value)); });
}

TEST_CASE("each kind of construct that once differed gives nvcc's values, by default and under NVRTC") {
  const Variable cpath("CPATH", case_file("parity/installed").c_str());
  const std::vector<std::pair<std::string, std::string>> cases{{"align_after_brace", "k: 16"},
                                                               {"packed_after_brace", "k: 5"},
                                                               {"pow_in_macro", "pow_kernel: 119"},
                                                               {"pow_as_member", "k<Op::pow>: 3"},
                                                               {"thrust_version", "k: 2"},
                                                               {"cublas_version", "k<2>: 2"},
                                                               {"ndebug", "k: 1"},
                                                               {"has_cpp_attribute", "k: 1"},
                                                               {"elifdef", "k: 2"},
                                                               {"push_macro", "k: 16"},
                                                               {"null", "k: 2 8"},
                                                               {"specialisation", "k<2>: 2"},
                                                               {"cpath", "k: 32"},
                                                               {"lost_instance", "k<1>: 1; k<3>: 3"}};
  const std::vector<std::filesystem::path> folders = detail::find_toolkit({}).include_dirs;
  for (const auto& [name, values] : cases) {
    // NVIDIA's wheels have cuBLAS apart from the toolkit.
    const bool lacks_cublas = name == "cublas_version" && !std::filesystem::exists(folders.front() / "cublas_v2.h");
    if (skip_if(lacks_cublas, "the toolkit has no cuBLAS")) continue;
    // CUDA 12.4's header includes <assert.h> only under a condition, so NVRTC's route refuses that case.
    if (name == "ndebug" && skip_before_nvrtc(13000)) continue;
    for (const CompilerChoice compiler : {CompilerChoice::nvrtc, CompilerChoice::automatic}) {
      CHECK_MESSAGE(stored_by(ptx_of(case_file("parity/" + name + ".cu"), {.compiler = compiler})) == values, name);
    }
  }
}

TEST_CASE("a macro that only NVRTC defines is undefined") {
  for (const std::string_view macro : {"__CUDA_FTZ", "__CUDA_PREC_DIV", "__CUDA_PREC_SQRT", "__RTTI"})
    check_stores(fmt::format("#ifdef {}\n#define V 1\n#else\n#define V 2\n#endif", macro), "V", 2);
}

TEST_CASE("only a trait that shows an enum's base casts doubt on a plain enum") {
  check_stores("enum E { a = 3 }; constexpr int underlying_price = 4;", "a + underlying_price", 7);
}

TEST_CASE("g++'s builtins for bits and infinities mean what they do under nvcc") {
  const Image image = ptx_of(storing("", "__builtin_clz(*out) + __builtin_popcountll(*out)"));
  const std::string_view ptx(reinterpret_cast<const char*>(image.data().data()), image.data().size());
  CHECK(image.origin().dialect == Dialect::nvcc);
  CHECK(ptx.find("clz.b32") != std::string_view::npos);
  CHECK(ptx.find("popc.b64") != std::string_view::npos);
  check_stores("", "__builtin_huge_valf() > 1e38F && __builtin_inf() > 1e308", 1);
}

TEST_CASE("a type that the two compilers' libraries see differently is refused") {
  check_refused("#include <cuda/std/cstddef>", "sizeof(cuda::std::max_align_t)", "max_align_t");
  check_error(ErrorCode::compile_failed, {"__int128", "--compiler auto"},
              [] { (void)ptx_of(storing("", "std::is_integral<__int128>::value"), {.standard = "c++17"}); });
}

TEST_CASE("a macro has nvcc's value where ## names it in a conditional, and a language feature's has it in code") {
  check_stores("#define JOIN(a, b) a##b\n#if JOIN(E, OF)\n#define V 1\n#else\n#define V 2\n#endif", "V", 1);
  check_stores("#ifdef __cpp_runtime_arrays\n#define V __cpp_runtime_arrays\n#else\n#define V 0\n#endif", "V", 198712);
}

TEST_CASE("a missing header is an error, even where bare NVRTC would skip it") {
  check_error(ErrorCode::compile_failed, {"nowhere.h", "--without-header"},
              [] { (void)ptx_of(storing("#ifdef __GNUC__\n#include \"nowhere.h\"\n#endif", "1")); });
}

TEST_CASE("attributes mean what they do under nvcc, wherever they stand") {
  check_stores("struct B { char c; } __attribute((aligned(16))); struct P : B { char d; };", "alignof(P)", 16);
  check_stores("struct [[gnu::packed]] P { char c; int i; };", "sizeof(P)", 5);
  check_stores("struct [[gnu::aligned(32)]] P { char c; };", "sizeof(P)", 32);
  check_stores("struct P { char c; int i; } __attribute__((packed, aligned(2))) host; int main() {}", "sizeof(P)", 6);
  check_stores("#define WIDE __align__(8)\ntemplate <class T> struct P { T t; } WIDE;", "sizeof(P<char>)", 8);
  check_stores("template <class T, int N> struct __align__(sizeof(T) * N) V { T v[N]; };", "alignof(V<short, 4>)", 8);
  check_stores("enum E { a } __attribute__((packed));", "sizeof(E)", 1);
  check_refused("typedef int V __attribute__((vector_size(16)));", "sizeof(V)",
                "k.cu:1: error: NVRTC may not treat the attribute vector_size");
  check_refused("struct E {};\nstruct P { [[no_unique_address]] E e; int i; };", "sizeof(P)", "k.cu:2: error");
  check_refused("struct __align__(8) P { float4 v; };", "alignof(P)", "k.cu:1:");
  check_refused("#include <cuda_fp16.h>\nstruct __attribute__((packed)) P { char c; half h; };", "sizeof(P)",
                "k.cu:2: error");
}

TEST_CASE("a name that NVRTC needs respelled is respelled only where it is called") {
  check_stores("#define SQUARE(x) pow(x, 2)", "sizeof(SQUARE(1.f))", 8);
  check_stores("#define JOIN(a, b) a##b", "sizeof(JOIN(is, nan)(1.f))", 1);
  check_stores("enum class Op { add, pow };", "int(Op::pow) + sizeof(pow(1.f, 2))", 9);
  check_stores("struct D {};\n__device__ char pow(D, int) { return 1; }", "sizeof(pow(D(), 1)) + sizeof(pow(1.f, 2))",
               9);
  check_stores("#define TEXT(x) #x", "TEXT(__GNUC__)[1]", '_');
  check_refused("#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)", "sizeof(TEXT(INT_MAX))",
                "k.cu:3: error: # or ## uses the text of INT_MAX");
}

TEST_CASE("pragmas and directives act as under nvcc") {
  check_stores("#define F(x) x + 1\n#pragma push_macro(\"F\")\n#undef F\n#define F(x) 0\n#pragma pop_macro(\"F\")",
               "F(10) * __LINE__", 16);
  check_stores("#pragma push_macro(\"N\")\n#define N 1\n#pragma pop_macro(\"N\")\n#ifndef N\n#define N 2\n#endif", "N",
               2);
  check_stores("#if 0\n#elifndef A\n#define N 3\n#endif", "N", 3);
  check_stores("constexpr int n = 1 // and \\ \n+ 1\n;", "n", 1);
  check_stores(
      "constexpr int times = 2;\nint main() {}\n__device__ void f(int n) {\n#pragma unroll times\nwhile (n--);\n}", "4",
      4);
  check_refused("#pragma scalar_storage_order big-endian", "1", "k.cu:1: error");
  check_refused("#define TWO 2\n#pragma pack(push, TWO)\nstruct P { char c; int i; };", "sizeof(P)", "k.cu:2: error");
  check_refused("#pragma pack(2)\nstruct P { char c : 3; int i : 30; };", "sizeof(P)", "k.cu:2: error");
}

TEST_CASE("a conditional gets nvcc's answer, or is refused") {
  const auto choosing = [](std::string_view before, std::string_view test) {
    return fmt::format("{}\n#if {}\n#define N 1\n#else\n#define N 2\n#endif", before, test);
  };
  check_stores(choosing("", "__has_builtin(__builtin_launder) && !__has_builtin(__builtin_assume)"), "N", 1);
  check_stores(choosing("", "__cpp_digit_separators && defined(linux) && !defined(__STRICT_ANSI__)"), "N", 1);
  check_stores(choosing("", "__GNUC__ * 100 + __GNUC_MINOR__ >= 405"), "N", 1);
  check_stores(choosing("#include <sys/utsname.h>", "_UTSNAME_LENGTH == 65"), "N", 1);
  check_stores(choosing("#define HAS_VECTOR __has_include(<vector>)", "HAS_VECTOR"), "N", 1);
  check_refused(choosing("", "__GNUC_MINOR__ == 2"), "N", "k.cu:2: error: the host compiler's minor version");
  check_refused(choosing("", "__has_attribute(global)"), "N", "k.cu:2: error: what __has_attribute(global) gives");
  check_refused(choosing("#include <optional>", "__cpp_lib_optional"), "N", "k.cu:2: error");
}

TEST_CASE("builtins and literals have nvcc's values") {
  check_stores("__device__ constexpr int name() { return sizeof(__func__); }", "name()", 5);
  check_stores("#define LINE(x) __LINE__\nconstexpr int line = LINE(\n0\n);", "line", 2);
  check_stores("", "'\\e'", 27);
  check_refused("", "sizeof(__PRETTY_FUNCTION__)", "k.cu:2: error");
  check_refused("", "sizeof(L\"é\")", "k.cu:2: error");
  check_refused("enum E { a };", "(__underlying_type(E))(-1) < 0", "k.cu:2: error: an enum with no base");
  check_refused("template <class T> auto ask(T t) -> decltype(atoi(t));\nchar ask(...);", "sizeof(ask(\"1\"))",
                "k.cu:1: error: this asks about atoi");
}

TEST_CASE("the template instances are nvcc's") {
  const std::string kernel = "template <int N> __global__ void k(int* out) { *out = N; }\n";
  const auto instances = [&](const std::string& rest) { return stored_by(ptx_of(text(kernel + rest))); };
  CHECK_EQ(instances("template void k<4>(int*);"), "k<4>: 4");
  CHECK_EQ(instances("template <int N> struct Of { static constexpr auto entry = k<N>; };\nint main() { "
                     "Of<6>::entry<<<1, 1>>>(nullptr); }"),
           "k<6>: 6");
  CHECK_EQ(instances("int main() { decltype(&k<4>) entry = k<5>; }"), "k<5>: 5");
  check_error(ErrorCode::compile_failed, {"k.cu:2: error", "-k 'k<...>'"},
              [&] { instances("void run(void (*entry)(int*) = k<8>) {}\nint main() { run(); }"); });
}

TEST_CASE("the library's defaults compile dependent launches, function typedefs and structured bindings") {
  CHECK_EQ(stored_by(ptx_of(case_file("library/dependent_launch.cu"))), "k: 1");
  CHECK_EQ(stored_by(ptx_of(case_file("library/function_typedef.cu"))), "k: 8");
  CHECK_EQ(stored_by(ptx_of(case_file("library/structured_binding.cu"))), "k: 3");
  check_stores("struct R {};\ntypedef R(Handler)(int*);\nvoid on_the_host() {}", "sizeof(Handler*)", 8);
}

}  // namespace
}  // namespace cukload::test
