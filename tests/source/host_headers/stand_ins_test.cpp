#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "harness/toolkit.hpp"
#include "source/host_headers/catalogue.hpp"
#include "source/host_headers/respelling.hpp"
#include "source/host_headers/rig.hpp"

namespace cukload::test {
namespace {

using namespace detail;
using Headers = std::vector<std::string>;

TEST_CASE("a plain kernel is given nothing") {
  const auto supply =
      host().stand_ins_for({"__global__", "void", "vadd", "float", "threadIdx", "x", "n", "size_t", "min"}, {});
  CHECK(supply.prelude == "");
  CHECK(supply.headers.empty());
}

TEST_CASE("each name in the catalogue compiles, in each standard") {
  std::string source = "// std";
  for (const StandInEntry& entry : catalogue().entries) {
    if (catalogue().sections[entry.section].placement > Placement::header) continue;
    for (const std::string_view name : entry.names) source.append(" ").append(name);
  }
  source += '\n';
  for (const char* header : {"array", "bit", "cfloat", "cinttypes", "complex", "numbers", "numeric", "tuple"}) {
    source.append("#include <").append(header).append(">\n");
  }
  for (const char* standard : {"-std=c++14", "-std=c++17", "-std=c++20"}) {
    const NvrtcResult result = with_nvrtc(source, {standard});
    CHECK(result.succeeded);
    CHECK(trim(result.log) == "");
  }
}

TEST_CASE("headers have their roles") {
  for (const char* name :
       {"cuda_fp16.h", "mma.h", "cooperative_groups/reduce.h", "cuda/atomic", "cub/block/block_scan.cuh"}) {
    CHECK_MESSAGE(host().role(name) == HeaderRole::toolkit, std::string{name});
  }
  for (const char* name : {"cstdint", "math.h", "array", "cuda_runtime.h", "cuda.h", "cub/cub.cuh", "thrust/sort.h"}) {
    CHECK_MESSAGE(host().role(name) == HeaderRole::stand_in, std::string{name});
  }
  for (const char* name : {"iostream", "unistd.h", "nvrtc.h", "cuda_gl_interop.h", "linux/limits.h"}) {
    CHECK_MESSAGE(host().role(name) == HeaderRole::host_only, std::string{name});
  }
  for (const char* name : {"windows.h", "cub/no_such.cuh", "cuda/std", "any array", ""}) {
    CHECK_MESSAGE(host().role(name) == HeaderRole::missing, std::string{name});
  }
}

TEST_CASE("conditionals go as under nvcc") {
  check_compiles(R"(
#if defined(__CUDACC_RTC__) || !defined(__NVCC__) || __GNUC__ < 5 || __BYTE_ORDER != __LITTLE_ENDIAN
#error
#endif
#include <cuda_fp16.h>
#if defined(FLT_MAX) || defined(UINT32_MAX) || !defined(M_PI_4)
#error
#endif
#include <float.h>
#ifndef FLT_MAX
#error
#endif)");
}

TEST_CASE("the file's own definitions stand") {
  check_compiles(R"(
#undef M_PI
#define M_PI 3
#include <math.h>
static_assert(M_PI == 3);
typedef unsigned int uint;
typedef unsigned long long uint64_t;
typedef int int32_t;)");
  const std::string_view for_nvrtc = "typedef long long int64_t;\n#include <cuda/std/cstdint>\n";
  CHECK(with_nvrtc(for_nvrtc, {}, {"int64_t"}).succeeded);
}

TEST_CASE("assert follows an NDEBUG that the file defines") {
  const std::string kernel = "#include <cassert>\n__global__ void k(int n) { assert(n > 0); }";
  CHECK(contains(with_nvrtc(kernel).output, "__assertfail"));
  const NvrtcResult quiet = with_nvrtc("#define NDEBUG\n" + kernel);
  CHECK(quiet.succeeded);
  CHECK_FALSE(contains(quiet.output, "__assertfail"));
}

TEST_CASE("a header for the host still brings what device code takes from it") {
  check_compiles(R"(
#include <string>
#include <vector>
using namespace std;
__global__ void k(uint32_t* p) { p[0] = std::min<uint32_t>(p[1], numeric_limits<uint8_t>::max()) + UINT16_MAX; })");
  check_compiles(R"(
#include <cuda.h>
static_assert(CUDA_VERSION == CUDART_VERSION && sizeof(CUtensorMap) == 128);
__global__ void k(const __grid_constant__ CUtensorMap map, uint64_t* p) { *p = map.opaque[0]; })");
  if (host().role("cufft.h") != HeaderRole::missing && host().role("cublas_v2.h") != HeaderRole::missing) {
    check_compiles(R"(
#include <cublas_v2.h>
#include <cufft.h>
__global__ void k(cufftComplex* z, half* h) { z[0] = cuCmulf(z[1], make_cuComplex(h[0], 0)); })");
  }
}

TEST_CASE("the stand-in for CUtensorMap is laid out as the real one") {
  const std::string kernel = "#include <cuda.h>\n__global__ void k(char, CUtensorMap) {}\n";
  const auto parameter = [](const NvrtcResult& result) {
    const std::size_t start = result.output.find(".param .align");
    REQUIRE_MESSAGE(start != std::string::npos, result.log);
    return result.output.substr(start, result.output.find('\n', start) - start);
  };
  CHECK(parameter(with_nvrtc(kernel)) == parameter(with_nvrtc(kernel + "// CUresult", {"-default-device"})));
}

TEST_CASE("a tuple's last element lies first, as in libstdc++") {
  const NvrtcResult result =
      with_nvrtc("#include <tuple>\n__global__ void k(std::tuple<int, int, int> t, int* p) { *p = std::get<0>(t); }");
  check_contains(result.output, {"_param_0+8]"});
}

TEST_CASE("CUB compiles beside the host's types") {
  if (skip_without_cub()) return;
  check_compiles(R"(
#include <cub/cub.cuh>
#include <cuda/barrier>
#include <cuda_awbarrier.h>
#include <cuda_pipeline.h>
static_assert(std::is_same_v<cuda::std::uint64_t, unsigned long>);
__global__ void k(float* p) {
  __shared__ cub::BlockReduce<float, 64>::TempStorage storage;
  __shared__ uint64_t gate;
  cuda::ptx::mbarrier_init(&gate, 1);
  *p = cub::BlockReduce<float, 64>(storage).Sum(cuda::std::isnan(*p) ? FLT_MAX : cuda::std::pow(*p, 2.f));
})");
}

TEST_CASE("the toolkit's other libraries compile beside the host's types") {
  check_compiles(R"(
#include <cstdint>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/std/chrono>
static_assert(std::is_same_v<cuda::std::int64_t, long> && std::is_same_v<cuda::std::time_t, long>);
static_assert(std::is_same_v<decltype(INT64_MAX), long> && std::is_same_v<decltype(LONG_MAX), long>);
__global__ void k(uint64_t* p, time_t t) { cuda::atomic_ref<uint64_t>(*p) += t; })");
  check_compiles(R"(
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <mma.h>
namespace cg = cooperative_groups;
__global__ void k(uint32_t* p) { *p = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), *p, cg::plus<uint32_t>()); })");
  if (!host().toolkit_lacks("curand_kernel.h")) {
    check_compiles(
        "#include <curand_kernel.h>\n__global__ void k(curandState* s, float* p) { *p = curand_normal(s); }");
  }
}

TEST_CASE("a toolkit lacks only those of CUDA's device headers that it doesn't have") {
  CHECK(host().toolkit_lacks("cuda/not_released_yet"));
  CHECK_FALSE(host().toolkit_lacks("cuda/atomic"));
  CHECK_FALSE(host().toolkit_lacks("unistd.h"));
}

TEST_CASE("macros that a real header may define are noticed, and the user's own aren't") {
  CHECK(host().may_define("SEEK_SET", {}) == "cuda_runtime.h");
  CHECK(host().may_define("O_RDONLY", Headers{"stdio.h", "fcntl.h"}) == "fcntl.h");
  CHECK(host().may_define("CUB_VERSION", Headers{"cub/cub.cuh"}) == "cub/cub.cuh");
  CHECK(host().may_define("UINT32_MAX", Headers{"absent/library.h"}) == "absent/library.h");
  CHECK_FALSE(host().may_define("FLT_MAX", Headers{"cmath", "cstdint", "cuda_fp16.h"}));
  const Headers many{"iostream", "vector", "unistd.h", "cub/cub.cuh", "cuda.h", "cooperative_groups.h"};
  for (const char* name : {"N", "TILE", "BLOCK_SIZE", "DEBUG", "MAX", "_WIN32", "__KERNEL_CUH__"}) {
    CHECK_MESSAGE(!host().may_define(name, many), std::string{name});
  }
}

TEST_CASE("a header's scan follows includes, and passes over the macros that it takes back") {
  const Scratch scratch;
  scratch.write("outer.h", "#include \"sub/inner.h\"\n#define TOOL 1\n#undef TOOL\n");
  scratch.write("sub/inner.h", "#include <outer.h>\n#if A\n  # define MAYBE(x) x\n#else\n#undef MAYBE\n#endif");
  const HostEnvironment environment{{.toolkit_dirs = {scratch.path()}}};
  CHECK(environment.may_define("MAYBE", Headers{"outer.h"}) == "outer.h");
  CHECK_FALSE(environment.may_define("TOOL", Headers{"outer.h"}));
}

TEST_CASE("the target's and the options' macros are predefined") {
  const HostEnvironment environment{
      {.cuda_version = 13000, .arch = 90, .standard = "c++20", .arch_suffix = 'a', .is_relocatable = true}};
  check_contains(environment.predefined(), {"#define __CUDA_ARCH__ 900\n", "#define __CUDA_ARCH_FEAT_SM90_ALL 1\n",
                                            "#define __cplusplus 202002L\n", "#define __CUDACC_RDC__ 1\n"});
}

TEST_CASE("diagnostics get the user's words back") {
  const NvrtcResult result = with_nvrtc("__global__ void k(float* p) { *p = pow(p, __GNUC__); }");
  REQUIRE_FALSE(result.succeeded);
  check_contains(with_original_names(result.log), {"function \"pow\"", "pow(p, __GNUC__)"});
}

}  // namespace
}  // namespace cukload::test
