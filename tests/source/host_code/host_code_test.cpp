#include "harness/paths.hpp"
#include "source/host_code/program.hpp"
#include "source/host_headers/host_environment.hpp"

#include <algorithm>

namespace cukload::test {

TEST_CASE("host code is set aside, and a note names the globals that it fills") {
  const Image image = program(R"(
#include <iostream>
#include <vector>
using namespace std;
using std::cout;
static std::vector<float> data(5);
__constant__ float weights[4];
__device__ int result;
static __global__ void k(float* out) { result = 1; *out = weights[1]; }
int main() {
  cudaMemcpyToSymbol(weights, data.data(), 16);
#pragma omp parallel for
  for (int i = 0; i < 2; ++i) k<<<1, 1>>>(nullptr);
  cudaMemcpyFromSymbol(data.data(), result, 4);
}
)");
  CHECK(image.kernel("k").signature() == "k(float* out)");
  CHECK(image.warnings().empty());
  REQUIRE(image.origin().notes.size() == 1);
  check_contains(image.origin().notes.front(), {"main() doesn't run", "filled weights, which"});
  CHECK(program("__global__ void k() {}").origin().notes.empty());
}

TEST_CASE("a macro may define a kernel and its launcher together") {
  const Image image = program(R"(
#include <cstdio>
#define BOTH(T) __global__ void add_##T(T* sum, int n) { *sum += n; } \
                void run_##T(T* p) { add_##T<<<1, 1>>>(p, 2); fprintf(stderr, #T); }
BOTH(float)
BOTH(int)
)");
  CHECK(image.kernel("add_float").signature() == "add_float(float* sum, int n)");
  CHECK(image.kernels().size() == 2);
}

TEST_CASE("unannotated helpers and classes that mix host and device members work") {
  CHECK(bound_in(R"(
#include <string>
constexpr int twice(int v) { return 2 * v; }
template <class T> inline T next(T v) { return v + 1; }
struct Box {
  Box(const std::string& name) : size(name.size()) { printf("%s", name.c_str()); }
  ~Box();
  std::string describe() const;
  int get() const { return size; }
  __device__ int area() const;
  static int count;
  long size;
} the_box("x");
std::string Box::describe() const { return "box"; }
__device__ int Box::area() const { return next(get()); }
__global__ void __launch_bounds__(twice(sizeof(Box))) k(Box* box, int* out) { *out = box->area(); }
)") == 16);
}

TEST_CASE("host names that device code only seems to use do no harm") {
  CHECK(bound_in(R"(
#include <map>
int width;
const std::map<int, int> height;
inline int scale(std::map<int, int>& m) { return m.size(); }
template <class F> __device__ int apply(F scale) { return scale(1); }
__global__ void __launch_bounds__(3) k(int width, int height, int* out) {
  *out = width + height + apply([](int v) { return v; });
}
)") == 3);
}

TEST_CASE("what host code does to device code survives: packing, and overloads under sizeof") {
  CHECK(bound_in(R"(
void set_up() {
#pragma pack(1)
}
struct Packed { char c; int i; };
char pick(int) { return 0; }
__device__ long pick(long) { return 0; }
int table[7];
__global__ void __launch_bounds__(100 * sizeof(Packed) + sizeof(pick(1)) + sizeof(table)) k() {}
)") == 529);
}

TEST_CASE("conditionals are followed, even where their branches don't balance") {
  CHECK(bound_in(R"(
#define LEVEL (1 << 2)
#if LEVEL >= 4 && defined(__CUDA_ARCH__) && defined(__GNUC__) && defined(__NVCC__) && !defined(__CUDACC_RTC__)
__global__ void __launch_bounds__(5) k(int* out) {
#else
void k(int* out) {
#endif
  *out = 1;
}
#if !__has_include(<vector>) || __has_include(<no/such.h>)
#error wrong
#endif
int main() {}
)") == 5);
}

TEST_CASE("a kernel can't use a host variable or function, and the error says so at its line") {
  const std::string message = check_error(
      ErrorCode::compile_failed, {"p.cu:5:", "host variable, declared at p.cu:1", "p.cu:6:", "host function"}, [] {
        (void)program(
            "int scale = 2;\nint f() { return 1; }\nint main() { scale = 3; }\n"
            "__global__ void k(int* out) {\n  out[0] = scale;\n  out[1] = f();\n}");
      });
  CHECK_FALSE(detail::contains(message, "__cukload"));
}

TEST_CASE("a host library's missing header is skipped with a note") {
  const Image image = program(
      "#include <torch/extension.h>\nusing namespace at;\n__global__ void k() {}\n"
      "void f(torch::Tensor t) {}\nPYBIND11_MODULE(NAME, m) { m.def(\"f\", &f); }");
  check_contains(image.origin().notes.at(0), {"p.cu:1", "skipped torch/extension.h"});
}

TEST_CASE("a header that was left out is named with its folders if it turns out to be needed") {
  check_error(ErrorCode::compile_failed, {"p.cu:1", "types.h", "/some/folder", "Particle"}, [] {
    (void)program("#include \"types.h\"\n__global__ void k(Particle* p) {}",
                  {.include_dirs = {"/some/folder"}, .without_headers = {"types.h"}});
  });
}

TEST_CASE("a conditional that a left-out header may turn is refused, but only where it bears on a kernel") {
  const std::string fallback = "#include <torch/types.h>\n#ifndef TORCH_TILE\n#define TORCH_TILE 8\n#endif\n";
  check_error(ErrorCode::compile_failed, {"p.cu:2: error", "TORCH_TILE", "torch/types.h"},
              [&] { (void)program(fallback + "__global__ void __launch_bounds__(TORCH_TILE) k() {}"); });
  CHECK(program(fallback + "__global__ void k() {}\nint main() { return TORCH_TILE; }").warnings().empty());
  CHECK(bound_in("#include <torch/types.h>\n#ifndef TILE\n#define TILE 8\n#endif\n__global__ void "
                 "__launch_bounds__(TILE) k() {}") == 8);
}

TEST_CASE("declarations that act without being called keep their effect") {
  CHECK(bound_in(R"(
template <class T> __device__ constexpr int rank() { return 1; }
template <> constexpr int rank<float>() { return 2; }
template <class T> struct Box { __device__ Box(T) {} T value; };
Box(float) -> Box<double>;
struct Field { double (Field::*method)(int); long (pad)[2]; unsigned bits : sizeof(int); };
struct Result { int v; };
__device__ auto make() -> Result { return {}; }
template <int A, bool = A >= 2> __device__ int wide() { register int r = A; return r; }
constexpr int base = 1, copy(base);
extern "C"__global__ void __launch_bounds__(100 * rank<float>() + sizeof(Box(1.0f)) + sizeof(Field) + copy) k() {}
int main() {}
)") == 249);
}

TEST_CASE("a class keeps its layout when a constructor or virtual function can't be compiled") {
  CHECK(bound_in(R"(
#include <iostream>
struct Base { Base(const std::string&); int a; char c; };
struct Derived : Base { char d; };
struct Shape { virtual void print(std::ostream&) const; int sides; };
__global__ void __launch_bounds__(10 * sizeof(Derived) + sizeof(Shape)) k() {}
)") == 96);
}

TEST_CASE("constants that depend on each other, and defaulted virtual destructors, work as under nvcc") {
  CHECK(bound_in(R"(
const float scale = 1.25f;
const float inverse = 1.0 / scale;
struct Base { virtual ~Base() = default; };
__global__ void __launch_bounds__(sizeof(Base)) k(float* out) { *out = inverse; }
int main() {}
)") == 8);
}

TEST_CASE("leaving out a declaration that hid another is refused") {
  check_error(ErrorCode::compile_failed, {"p.cu:4: error", "T had to be left out"}, [] {
    (void)program(R"(#include <iostream>
typedef float T;
namespace inner {
typedef std::streamsize T;
__global__ void k(T* out) {}
})");
  });
}

TEST_CASE("setting host code aside hides none of the user's mistakes in device code") {
  const auto refuses = [](std::string_view code, std::string_view place) {
    check_error(ErrorCode::compile_failed, {place}, [&] { (void)program(std::string(code) + "\nint main() {}"); });
  };
  refuses("constexpr int tile = 33;\nstatic_assert(tile % 32 == 0);\n__global__ void k(int* p) { *p = tile; }",
          "p.cu:2:");
  refuses("__device__ int unused() { return typo; }\n__global__ void k() {}", "p.cu:1:");
  refuses("struct V { int x; };\n__host__ __device__ int operator*(V a, V b) { return b.y; }", "p.cu:2:");
  refuses("void host() { if (1) {\n}\n__global__ void k() {}", "p.cu:3:");
  refuses("__globa__ void k(int* p) { p[threadIdx.x] = 1; }", "p.cu:1:");
}

TEST_CASE("under CUDA 12, a stand-in never has a name that libcu++ includes its own headers by") {
  const std::vector<std::string> included{"type_traits", "cuda/std/limits"};
  const detail::HostEnvironment old({.cuda_version = 12040, .arch = 90, .standard = "c++17"});
  const auto headers = old.stand_ins_for({"cuda"}, included).headers;
  const auto count = [&](const std::string& name) {
    return std::ranges::count(headers, name, &detail::NamedText::name);
  };
  CHECK(count("type_traits") == 0);
  CHECK(count(old.private_name("type_traits").value_or("")) == 1);
}

TEST_CASE("input past a limit is refused") {
  const Scratch folder;
  const auto refuses = [&](const std::string& code, std::string_view what) {
    check_error(ErrorCode::limit_exceeded, {what}, [&] { (void)compile(folder.write("deep.cu", code)); });
  };
  const auto repeated = [](std::string_view text, int count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
  };
  folder.write("self.h", "#include \"self.h\"");
  refuses("#include \"self.h\"", "included deeper");
  refuses(repeated("namespace a {", 5000), "nested deeper");
  refuses(repeated("struct A {", 5000), "nested deeper");
  refuses(repeated("#if 1\n", 5000), "conditionals");
}

}  // namespace cukload::test
