"""Features that rest on the toolkit's, the system's or the user's headers."""

from dataclasses import replace
from random import Random

from features.fragment import TYPE_CODES, Feature, Fragment, decided_by, either, type_code
from features.preprocessor import macro_test

# Each macro's value is an integer, or it isn't defined. The empty name stands for what nvcc includes by itself.
TOOLKIT_MACROS = {
    "": "CUDART_VERSION CUDA_VERSION cudaStreamNonBlocking cudaHostAllocMapped CUDA_IPC_HANDLE_SIZE THRUST_VERSION",
    "cuda.h": "CUDA_VERSION CU_IPC_HANDLE_SIZE CU_MEMHOSTALLOC_PORTABLE CU_TENSOR_MAP_NUM_QWORDS",
    "cuda_runtime.h": "CUDART_VERSION __CUDART_API_VERSION cudaEventDisableTiming cudaTextureType2D",
    "cublas_v2.h": "CUBLAS_VER_MAJOR CUBLAS_VERSION CUBLAS_VER_MINOR",
    "cufft.h": "CUFFT_VERSION CUFFT_FORWARD CUFFT_INVERSE",
    "curand.h": "CURAND_VERSION CURAND_VER_MAJOR",
    "cuda_fp16.h": "CUDA_VERSION __CUDA_FP16_TYPES_EXIST__ _LIBCUDACXX_CUDA_API_VERSION",
    "thrust/version.h": "THRUST_VERSION THRUST_MAJOR_VERSION CCCL_VERSION",
    "thrust/host_vector.h": "THRUST_VERSION THRUST_DEVICE_SYSTEM THRUST_HOST_SYSTEM",
    "cub/version.cuh": "CUB_VERSION CUB_MINOR_VERSION",
    "cuda/std/version": "CCCL_VERSION _LIBCUDACXX_CUDA_API_VERSION __cccl_lib_byte _CCCL_STD_VER",
    "nvtx3/nvToolsExt.h": "NVTX_VERSION",
}
SYSTEM_MACROS = {
    "": "__GLIBC__ __GLIBC_MINOR__ __GLIBCXX__ _GLIBCXX_RELEASE __WORDSIZE RAND_MAX EXIT_FAILURE PATH_MAX INT_MAX"
    " _POSIX_C_SOURCE BYTE_ORDER FP_NAN CHAR_MIN _GLIBCXX_USE_CXX11_ABI INT32_MAX EOF FP_ILOGB0 __USE_GNU",
    "cstdio": "BUFSIZ EOF FILENAME_MAX SEEK_END L_tmpnam",
    "climits": "LONG_MAX MB_LEN_MAX PATH_MAX SSIZE_MAX LONG_BIT NAME_MAX ULLONG_MAX",
    "cstdint": "SIZE_MAX INT_FAST16_MAX INTPTR_MAX WCHAR_MAX UINT64_MAX INT64_WIDTH",
    "cfloat": "FLT_DIG DBL_MANT_DIG LDBL_MANT_DIG FLT_EVAL_METHOD DECIMAL_DIG LDBL_MAX_EXP",
    "cmath": "FP_INFINITE FP_ZERO math_errhandling MATH_ERRNO FP_FAST_FMA",
    "cerrno": "EINVAL ERANGE EDOM",
    "unistd.h": "_POSIX_VERSION STDOUT_FILENO _POSIX_THREADS R_OK",
    "fcntl.h": "O_RDWR O_CREAT",
    "csignal": "SIGINT SIGKILL",
    "sys/mman.h": "PROT_WRITE MAP_SHARED",
    "vector": "__cpp_lib_nonmember_container_access __GLIBCXX__ _GLIBCXX_VECTOR",
    "optional": "__cpp_lib_optional",
    "version": "__cpp_lib_span __cpp_lib_variant __cpp_lib_bitops",
    "iostream": "EOF EINVAL INT32_MAX WCHAR_MAX LC_ALL",
}


def _macro_of(random: Random, table: dict[str, str]) -> Fragment:
    header = random.choice(list(table))
    return macro_test(random, random.choice(table[header].split()), (header,) if header else ())


def toolkit_macros(random: Random) -> Fragment:
    return _macro_of(random, TOOLKIT_MACROS)


def system_macros(random: Random) -> Fragment:
    return _macro_of(random, SYSTEM_MACROS)


def macro_presence(random: Random) -> Fragment:
    """Programs often define a well-known name themselves if no header has."""
    macros = "M_PI M_PIf M_SQRT2 MAXFLOAT HUGE_VALF INFINITY NAN offsetof assert NULL MIN MAX min isnan FLT_MAX alloca"
    macros += " CUDART_PI_F __forceinline__ __launch_bounds__ __restrict__ __align__ __device__ __shared__ warpSize"
    macros += " __CUDA_RUNTIME_H__ _STDINT_H _MATH_H __VECTOR_TYPES_H__ PRIu64 INT64_C errno stdout htole32 __CONCAT"
    headers = ["cmath", "cstddef", "sys/param.h", "cinttypes", "math_constants.h", "cstdlib", "string", "cfloat"]
    includes = random.sample(headers, random.randrange(2))
    return decided_by(random, f"#ifdef {random.choice(macros.split())}", includes=includes)


def header_types(random: Random) -> Fragment:
    types = {
        "cstdint": "int64_t uint64_t int_fast16_t uint_fast32_t intptr_t intmax_t int8_t std::uint_least64_t",
        "cstddef": "size_t ptrdiff_t std::size_t std::max_align_t wchar_t",
        "sys/types.h": "ssize_t off_t uint ulong ushort pid_t u_int64_t register_t",
        "ctime": "clock_t time_t",
        "cmath": "float_t double_t",
        "cuda.h": "CUdeviceptr cuuint64_t CUtensorMap CUresult",
        "cuda_runtime.h": "cudaTextureObject_t cudaError_t cudaPitchedPtr cudaExtent cudaDeviceProp",
        "cuda/std/cstdint": "cuda::std::int64_t cuda::std::uintptr_t cuda::std::int_fast16_t cuda::std::uintmax_t",
    }
    header = random.choice(list(types))
    name = random.choice(types[header].split())
    values = [f"Code@<{name}>::value", f"sizeof({name})", f"alignof({name})"]
    return Fragment(TYPE_CODES, values, argument=f"{name}*", includes=[header])


def null(random: Random) -> Fragment:
    overloads = random.choice([["int", "long"], ["long", "long long", "int"], ["int", "..."], ["void*", "..."]])
    code = "\n".join(f"__device__ int pick@({kind}) {{ return {at}; }}" for at, kind in enumerate(overloads))
    code += f"\n{TYPE_CODES}\ntemplate <class T> __device__ int size@(T) {{ return sizeof(T); }}"
    value = random.choice(["pick@(NULL)", "sizeof(NULL)", "size@(NULL)", type_code("NULL + 0"), "out == NULL"])
    if "..." in overloads:
        code = code.replace("__device__ int pick@(...)", "template <class... T> __device__ int pick@(T...)")
    return Fragment(code, [value], includes=random.sample(["cstddef", "cstdio", "cuda_fp16.h"], random.randrange(2)))


def ndebug(random: Random) -> Fragment:
    headers = ["cassert", "assert.h", "cooperative_groups.h", "cuda_fp16.h", "cuda/std/cassert", "vector", "cuda.h"]
    header = random.choice([*headers, "cassert", "assert.h", "cuda_runtime.h", "mma.h", "cuda_pipeline.h"])
    first, flags = random.choice(
        [
            (f"#define NDEBUG\n#include <{header}>", []),
            (f"#include <cassert>\n#define NDEBUG\n#include <{header}>", []),
            (f"#include <{header}>\n#define NDEBUG", []),
            (f"#define NDEBUG\n#include <cassert>\n#undef NDEBUG\n#include <{header}>", []),
            (f"#undef NDEBUG\n#include <{header}>", ["-DNDEBUG"]),
            (f"#include <{header}>", ["-DNDEBUG"]),
            (f"#include <{header}>", []),
        ]
    )
    body = f"int n = 1;\n{random.choice(['assert(++n);', 'assert(++n);', 'assert(out[n++] > 0);'])}"
    return Fragment(values=["n"], body=body, first=first, flags=flags)


def local_headers(random: Random) -> Fragment:
    guard = random.choice(["#pragma once\n?", "#ifndef GUARD@\n#define GUARD@\n?\n#endif", '_Pragma("once")\n?', "?"])
    counted = guard.replace("?", either("#ifdef SEEN@", "#undef SEEN@\n#define SEEN@ 2", "#define SEEN@ 1"))
    code, files, flags = random.choice(
        [
            ('#include "a@.h"\n#include "a@.h"', {"a@.h": counted}, []),
            ('#include "d/a@.h"\n#include "d/../d/a@.h"', {"d/a@.h": counted}, []),
            ('#define NAME@ "a@.h"\n#include NAME@\n#include NAME@', {"a@.h": counted}, []),
            ('#import "a@.h"\n#import "a@.h"', {"a@.h": counted}, []),
            ('#include "d/b@.h"', {"d/b@.h": '#include "a@.h"', "d/a@.h": counted, "a@.h": "#define SEEN@ 5"}, []),
            ("#include <a@.h>", {"d/a@.h": counted, "a@.h": "#define SEEN@ 5"}, ["-I{folder}/d"]),
            (
                "#include <a@.h>",
                {"d/a@.h": f"{counted}\n#include_next <a@.h>", "e/a@.h": "#undef SEEN@\n#define SEEN@ 7"},
                ["-I{folder}/d", "-I{folder}/e"],
            ),
            ('#include "a@.h"', {"a@.h": "#pragma GCC system_header\n#define SEEN@ 3"}, []),
            ('#include "a@.h"', {"a@.h": "enum { SEEN@ = __INCLUDE_LEVEL__ };"}, []),
            ('enum { SEEN@ =\n#include "a@.inc"\n};', {"a@.inc": "4"}, []),
            ('void host@() {\n#include "a@.h"\n}', {"a@.h": counted}, []),
            ('#include "ctype.h"\n#define SEEN@ OWN_CTYPE', {"ctype.h": "#define OWN_CTYPE 6"}, []),
        ]
    )
    return Fragment(code, ["SEEN@"], files=files, flags=flags)


def include_variables(random: Random) -> Fragment:
    before = either("#if __has_include(<tuning@.h>)", "#include <tuning@.h>", "#define TILE@ 16")
    environment = {random.choice(["CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"]): "{folder}/installed"}
    fragment = decided_by(random, "#if TILE@ == 32", before)
    return replace(fragment, files={"installed/tuning@.h": "#define TILE@ 32"}, environment=environment)


DOUBTFUL: list[Feature] = [
    *(toolkit_macros, system_macros, macro_presence, header_types, null, ndebug, local_headers, include_variables),
]
