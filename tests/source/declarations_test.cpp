#include "source/declarations.hpp"

#include "harness/check.hpp"
#include "source/outline.hpp"

namespace cukload::detail {
namespace {

Declarations declared(std::string_view text) {
  const std::vector<MacroToken> tokens = macro_tokens(lex(text));
  return find_declarations(tokens, outline(tokens));
}

/// "geo::k(a,b) v" for a kernel and a variable.
std::string names(std::string_view text) {
  const Declarations found = declared(text);
  std::string result;
  for (const DeclaredKernel& kernel : found.kernels) {
    result += qualified_name(kernel.scope, kernel.name) + '(';
    for (const DeclaredParameter& param : kernel.params) result += param.name + ',';
    result += ") ";
  }
  for (const DeclaredVariable& variable : found.variables)
    result += qualified_name(variable.scope, variable.name) + ' ';
  return result;
}

}  // namespace

TEST_CASE("parameters' names are told from their types") {
  CHECK(names("__global__ void k(const float* __restrict__ a, unsigned, unsigned n, size_t, ns::T, ns::T t) {}") ==
        "k(a,,n,,,t,) ");
  CHECK(names("__global__ void k(int m[4][N], float (*f)(int x), P<int, 2> p, int d = a < b, const S) {}") ==
        "k(m,f,p,d,,) ");
  CHECK(names("__global__ void k(void) {}") == "k() ");
}

TEST_CASE("attributes, macros and templates don't hide a kernel's name") {
  CHECK(names("__global__ void __launch_bounds__(128, 2) k(int a) {}") == "k(a,) ");
  CHECK(names("BOUNDS(128) __global__ void k(int a) noexcept {}") == "k(a,) ");
  CHECK(names("template <> __global__ void k<float, (1 > 0)>(int a) {}").ends_with("(a,) "));
  CHECK(declared("template <class T = int> __global__ void k(T a) {}").kernels.at(0).is_template);
  CHECK(names("__global__ void only_declared(int a);").empty());
}

TEST_CASE("namespaces qualify a name, and linkage blocks don't") {
  CHECK(names("namespace a::b { namespace { extern \"C\" { __global__ void k() {} } } } __global__ void j() {}") ==
        "a::b::k() j() ");
  CHECK(names("struct S { void f() {} }; __global__ void geo::k(int a) {}") == "geo::k(a,) ");
}

TEST_CASE("device variables are found, and device functions are not") {
  CHECK(names("__device__ int a, b[2] = {1, 2}, c = f(1); __constant__ float w[N];") == "a b c w ");
  CHECK(names("__device__ int f(int); __device__ int g() { return 1; } int host; __device__ int (*p)(int);") == "p ");
}

TEST_CASE("a kernel's body shows its dimensions and its dynamic shared memory") {
  const Declarations found =
      declared("__global__ void k() { extern __shared__ int s[]; s[blockIdx.y] = threadIdx.x; }");
  CHECK(found.kernels.at(0).dimensions == 2);
  CHECK(found.kernels.at(0).uses_dynamic_shared);
}

}  // namespace cukload::detail
