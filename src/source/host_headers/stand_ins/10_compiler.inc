// What nvcc and NVRTC both define. A macro whose text differs between them stands for itself.
//@@ builtin: nvcc
#define __CUDACC__ 1
#define __CUDA_ARCH__ @arch@
#define __CUDA_ARCH_LIST__ @arch@
#define __CUDACC_VER_MAJOR__ @major@
#define __CUDACC_VER_MINOR__ @minor@
#define __CUDA_API_VER_MAJOR__ @major@
#define __CUDA_API_VER_MINOR__ @minor@
#define CUDART_VERSION @version@
#define __CUDART_API_VERSION @version@
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1
#define __cplusplus @standard@
#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __LP64__ 1
#define __EXCEPTIONS 1
#define __cpp_exceptions 199711L
#define __cpp_rtti 199711L
#define __cpp_rvalue_references 200610L
#define __cpp_variadic_templates 200704L
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __HOST_DEFINES_H__
#define __MATH_FUNCTIONS_H__
#define CUDARTAPI
#define CUDART_CB
#define __CUDA_ARCH_HAS_FEATURE__(feature) __CUDA_ARCH_FEAT_##feature
#define assert assert
#define __host__ __host__
#define __device__ __device__
#define __global__ __global__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __grid_constant__ __grid_constant__
#define __forceinline__ __forceinline__
#define __launch_bounds__ __launch_bounds__
#define __align__ __align__
#define __builtin_align__ __builtin_align__
#define __cluster_dims__ __cluster_dims__
#define __maxnreg__ __maxnreg__

// The toolkit's headers would take these for a sign that a host compiler and its library are there.
//@@ renamed: nvcc
#define __NVCC__ 1
#define __GNUC__ @gcc@
#define __GNUG__ @gcc@
#define __GNUC_MINOR__ 1
#define __GNUC_PATCHLEVEL__ 0
#define __GNUC_PREREQ(major, minor) (@gcc@ * 100 + __GNUC_MINOR__ >= (major) * 100 + (minor))
#define __GXX_EXPERIMENTAL_CXX0X__ 1
#define __GXX_RTTI 1
#define __GLIBC__ 2
#define __linux__ 1
#define __linux 1
#define __gnu_linux__ 1
#define __unix__ 1
#define __unix 1
#define __ELF__ 1
#define __WORDSIZE 64
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_WCHAR_T__ 4
#define __SIZEOF_INT128__ 16
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ 1234
#define __FLOAT_WORD_ORDER__ 1234
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __PDP_ENDIAN 3412
#define __BYTE_ORDER 1234
#define __FLOAT_WORD_ORDER 1234
#define __FINITE_MATH_ONLY__ 0
#define __SIZE_TYPE__ unsigned long
#define __PTRDIFF_TYPE__ long
#define __INTPTR_TYPE__ long
#define __UINTPTR_TYPE__ unsigned long
#define __INT64_TYPE__ long
#define __UINT64_TYPE__ unsigned long
#define __INT32_TYPE__ int
#define __UINT32_TYPE__ unsigned int
#define __INT_MAX__ 0x7fffffff
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#define __FLT_MAX__ 3.40282347e+38F
#define __FLT_MIN__ 1.17549435e-38F
#define __FLT_EPSILON__ 1.19209290e-7F
#define __DBL_MAX__ 1.7976931348623157e+308
#define __DBL_MIN__ 2.2250738585072014e-308
#define __DBL_EPSILON__ 2.2204460492503131e-16

//@@ renamed: x86_64
#define __x86_64__ 1
#define __x86_64 1
#define __amd64__ 1
#define __amd64 1
#define __MMX__ 1
#define __SSE__ 1
#define __SSE2__ 1

//@@ renamed: aarch64
#define __aarch64__ 1
#define __ARM_ARCH 8
#define __ARM_NEON 1
#define __CHAR_UNSIGNED__ 1

// Only NVRTC, or libcu++ under it, defines these.
//@@ renamed:
//@ __CUDACC_RTC__ __CUDACC_RTC_INT128__ __CUDACC_RTC_FLOAT128__ __CUDACC_RTC_MINIMAL__ __EDG__ __EDG_VERSION__
//@ __CUDANVVM__ __CUDA_MINIMUM_ARCH__ __CHAR_UNSIGNED__

//@@ global: nvcc
// g++ gives its __null the type of a long.
#define NULL 0L
#define _LP64 1
#define _GNU_SOURCE 1
#define CUDA_DOUBLE_MATH_FUNCTIONS 1
#define LITTLE_ENDIAN 1234
#define BIG_ENDIAN 4321
#define PDP_ENDIAN 3412
#define BYTE_ORDER 1234
