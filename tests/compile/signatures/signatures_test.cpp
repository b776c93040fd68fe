#include <cukload/compile.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"

namespace cukload {

TEST_CASE("an extern \"C\" kernel has its names, types and layout") {
  const Image image = compile(Source::file(test::case_file("arguments.cu")));
  CHECK(image.kernel("gain").signature() == "gain(float* out, float factor, long long count)");
  const auto& params = image.kernel("width").params;
  REQUIRE(params.size() == 4);
  CHECK(params[1].type.kind == TypeKind::aggregate);
  CHECK(params[1].offset == 16);
  CHECK(params[3].offset + params[3].size == 42);
  CHECK(image.warnings().empty());
}

TEST_CASE("types are the compiler's, through typedefs, macros, enums and conditionals") {
  const Image image = compile(Source::text("types.cu", R"(
#define T double
#define DEFINE(name) extern "C" __global__ void name(short* p) { *p = 1; }
typedef unsigned long index_t;
enum class Mode : short { a };
struct Particle { float x, y, z; };
struct Opaque;
namespace geo { extern "C" __global__ void k(const T* in, index_t n, Mode mode, Particle* p, Opaque* o, void* v) {} }
#if 0
extern "C" __global__ void absent(int a) {}
__device__ int gone;
#endif
#ifdef WIDE
extern "C" __global__ void either(long wide) {}
#else
extern "C" __global__ void either(int narrow) {}
#endif
DEFINE(by_macro)
__constant__ float weights[2][3];
)"));
  const auto& params = image.kernel("k").params;
  CHECK(params.at(0).type == Type{TypeKind::pointer, "const double*", Scalar::f64, 8, true});
  CHECK(params.at(1).type.scalar == Scalar::u64);
  CHECK(params.at(2).type == Type{TypeKind::scalar, "Mode", Scalar::i16, 0, false});
  CHECK(params.at(3).type.element_size == 12);
  CHECK(params.at(4).type.element_size == 0);
  CHECK(params.at(5).type.element_size == 0);
  CHECK(image.kernel("either").signature() == "either(int narrow)");
  CHECK(image.kernel("by_macro").signature() == "by_macro(short* p)");
  CHECK(image.global("weights").type.scalar == Scalar::f32);
  CHECK(image.kernels().size() == 3);
}

TEST_CASE("overloads and template instances get their own parameters' names") {
  const Image image = compile(Source::text("twins.cu", R"(
__global__ void twin(int* whole) {}
__global__ void twin(float* real) {}
template <class T> struct Wide { using type = long; };
template <class T, int N> __global__ void fill(T* out, typename Wide<T>::type n) {}
template <class T> __global__ void unused(T) {}
)"),
                              {.instantiate = {"fill<int,7>"}});
  CHECK(image.kernel("twin(float*)").params.at(0).name == "real");
  CHECK(image.kernel("twin(int*)").params.at(0).name == "whole");
  CHECK(image.kernel("fill<int, 7>").signature() == "fill<int, 7>(int* out, long n)");
  test::check_error(ErrorCode::not_found, {"unused", "instantiate"}, [&] { (void)image.kernel("unused<int>"); });
}

TEST_CASE("a name that the probe can't ask about costs only its own extra facts") {
  const Image image = compile(Source::text("clash.cu", R"(
__device__ int both(float) { return 1; }
__global__ void both(int* out) { *out = both(1.0f); }
extern "C" __global__ void other(float x) {}
)"));
  CHECK(image.kernel("both").signature() == "both(int* out)");
  CHECK(image.kernel("other").signature() == "other(float x)");
}

}  // namespace cukload
