// NVRTC lacks the runtime's two calls for dependent launches, each of which is one instruction.
//@@ global: nvcc
//@ cudaGridDependencySynchronize
static inline __device__ void cudaGridDependencySynchronize() { asm volatile("griddepcontrol.wait;" ::: "memory"); }

//@ cudaTriggerProgrammaticLaunchCompletion
static inline __device__ void cudaTriggerProgrammaticLaunchCompletion() { asm volatile("griddepcontrol.launch_dependents;"); }

// A name with "./" in it reaches the toolkit's own file, where the plain name would reach the stand-in again.

// Under NVRTC, libcu++ declares the C library's integers itself, with other types than the host's.
//@@ adapter: cuda/std/climits
//@ -
#pragma once
#pragma nv_diagnostic push
#pragma nv_diag_suppress 47
#include <cuda/std/./climits>
#pragma nv_diagnostic pop
#include <cukload/limits.h>

//@@ adapter: cuda/std/cstdint
//@ -
#pragma once
#include <cuda/std/version>
#include <cuda/std/climits>
#pragma nv_diagnostic push
#pragma nv_diag_suppress 47
#define int64_t __nvrtc_int64_t
#define uint64_t __nvrtc_uint64_t
#define int_least64_t __nvrtc_int_least64_t
#define uint_least64_t __nvrtc_uint_least64_t
#define int_fast16_t __nvrtc_int_fast16_t
#define uint_fast16_t __nvrtc_uint_fast16_t
#define int_fast32_t __nvrtc_int_fast32_t
#define uint_fast32_t __nvrtc_uint_fast32_t
#define int_fast64_t __nvrtc_int_fast64_t
#define uint_fast64_t __nvrtc_uint_fast64_t
#define intptr_t __nvrtc_intptr_t
#define uintptr_t __nvrtc_uintptr_t
#define intmax_t __nvrtc_intmax_t
#define uintmax_t __nvrtc_uintmax_t
#include <cuda/std/./cstdint>
#pragma nv_diagnostic pop
#undef int64_t
#undef uint64_t
#undef int_least64_t
#undef uint_least64_t
#undef int_fast16_t
#undef uint_fast16_t
#undef int_fast32_t
#undef uint_fast32_t
#undef int_fast64_t
#undef uint_fast64_t
#undef intptr_t
#undef uintptr_t
#undef intmax_t
#undef uintmax_t
#include <cukload/stdint.h>
#ifdef _LIBCUDACXX_BEGIN_NAMESPACE_STD
_LIBCUDACXX_BEGIN_NAMESPACE_STD
#else
namespace cuda { namespace std { inline namespace __cukload {
#endif
using ::int64_t; using ::uint64_t;
using ::int_least64_t; using ::uint_least64_t;
using ::int_fast16_t; using ::uint_fast16_t;
using ::int_fast32_t; using ::uint_fast32_t;
using ::int_fast64_t; using ::uint_fast64_t;
using ::intptr_t; using ::uintptr_t;
using ::intmax_t; using ::uintmax_t;
} } }

// Before CUDA 12.6, libcu++ includes its own headers by relative paths, which pass the two adapters above.
//@@ adapter: __cuda/climits_prelude.h
//@ -
#pragma once
#pragma nv_diagnostic push
#pragma nv_diag_suppress 47
#include <cuda/std/detail/libcxx/include/__cuda/climits_prelude.h>
#pragma nv_diagnostic pop
#include <cukload/limits.h>

//@@ adapter: __cuda/cstdint_prelude.h
//@ -
#pragma once
#include <cukload/stdint.h>

// It would also replace offsetof with one that is no constant.
//@@ adapter: __cuda/cstddef_prelude.h
//@ -
#pragma once
#undef offsetof
#include <cuda/std/detail/libcxx/include/__cuda/cstddef_prelude.h>
#undef offsetof
#define offsetof(type, member) (static_cast<size_t>(__INTADDR__(&((type*)0)->member)))

//@@ adapter: cuda/std/ctime
//@ -
#pragma once
#include <cuda/std/version>
#define time_t __nvrtc_time_t
#include <cuda/std/./ctime>
#undef time_t
typedef long time_t;
#ifdef _LIBCUDACXX_BEGIN_NAMESPACE_STD
_LIBCUDACXX_BEGIN_NAMESPACE_STD using ::time_t; } } }
#else
namespace cuda { namespace std { using ::time_t; } }
#endif

//@@ adapter: cuda/std/cfloat
//@ -
#pragma once
#include <cuda/std/./cfloat>
#include <cukload/float.h>

//@@ adapter: cuda/std/cmath
//@ -
#pragma once
#pragma nv_diagnostic push
#pragma nv_diag_suppress 47
#include <cuda/std/./cmath>
#pragma nv_diagnostic pop
#undef INFINITY
#undef NAN
#define INFINITY (__builtin_bit_cast(float, 0x7f800000))
#define NAN (__builtin_bit_cast(float, 0x7fc00000))

// These two do likewise, unless they take the compiler for nvcc.
//@@ adapter: cuda_awbarrier_helpers.h
//@ -
#pragma once
#undef __CUDACC_RTC__
#include <./cuda_awbarrier_helpers.h>
#define __CUDACC_RTC__ 1

//@@ adapter: cuda_pipeline_helpers.h
//@ -
#pragma once
#undef __CUDACC_RTC__
#include <./cuda_pipeline_helpers.h>
#define __CUDACC_RTC__ 1

// For a file that has no use for libcu++. cuRAND takes two traits from it, and cooperative groups can do without.
//@@ shortcut: cuda/std/type_traits
//@ -
#pragma once
namespace cuda { namespace std {
template <bool, class _T = void> struct enable_if {};
template <class _T> struct enable_if<true, _T> { typedef _T type; };
template <class, class> struct is_same { static constexpr bool value = false; };
template <class _T> struct is_same<_T, _T> { static constexpr bool value = true; };
} }

//@@ header: cuda.h
#define __cuda_cuda_h__
#define CUDA_VERSION CUDART_VERSION

// NVRTC takes the real header only with -default-device, so what kernels commonly use is spelled out.
//@@ part: cuda.h
//@ CU_* CUDA_SUCCESS CUDA_ERROR_* CUresult CUarray* CUmem* CUgraph* CUuuid CUtensorMapDataType CUtensorMapSwizzle
//@ CUtensorMapInterleave CUtensorMapL2promotion CUtensorMapFloatOOBfill
#ifndef CUDAAPI
#undef __cuda_cuda_h__
#undef CUDA_VERSION
#include <./cuda.h>
#endif

//@ CU* cuuint32_t cuuint64_t
#ifndef CU_TENSOR_MAP_NUM_QWORDS
#define CU_TENSOR_MAP_NUM_QWORDS 16
typedef unsigned int cuuint32_t;
typedef unsigned long cuuint64_t;
typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
typedef int CUdevice;
typedef struct CUctx_st* CUcontext;
typedef struct CUmod_st* CUmodule;
typedef struct CUfunc_st* CUfunction;
typedef struct CUevent_st* CUevent;
typedef struct CUstream_st* CUstream;
typedef struct CUtensorMap_st { alignas(CUDART_VERSION < 13000 ? 64 : 128) cuuint64_t opaque[16]; } CUtensorMap;
#endif

//@@ header: cublas.h cublas_v2.h cublas_api.h cublasLt.h cublasXt.h cusolverDn.h cusolverSp.h
#define CUBLAS_API_H_

//@@ header: cublas_v2.h cusolverDn.h cusolverSp.h
#define CUBLAS_V2_H_

//@@ header: cusparse.h cusparse_v2.h cusolverSp.h
#define CUSPARSE_H_
#define CUSPARSEAPI

//@@ header: cufft.h cufftXt.h
#define _CUFFT_H_
#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1

//@@ part: cublas.h cublas_v2.h cublas_api.h cublasLt.h cublasXt.h cusolverDn.h cusolverSp.h cusparse.h cusparse_v2.h
//@@ nccl.h
//@ *half* *Half*
#include <cuda_fp16.h>

//@ *bfloat16*
#include <cuda_bf16.h>

//@@ part: cublas.h cublas_v2.h cublas_api.h cublasLt.h cublasXt.h cusolverDn.h cusolverSp.h cusparse.h cusparse_v2.h
//@@ cufft.h cufftXt.h
//@ *Complex* cuC*
#include <cuComplex.h>

//@@ part: cublasLt.h nccl.h
//@ __nv_fp8*
#include <cuda_fp8.h>

//@@ part: cufft.h cufftXt.h
//@ cufft*
#include <cuComplex.h>
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
typedef int cufftHandle;
typedef cufftComplex (*cufftCallbackLoadC)(void*, size_t, void*, void*);
typedef cufftDoubleComplex (*cufftCallbackLoadZ)(void*, size_t, void*, void*);
typedef cufftReal (*cufftCallbackLoadR)(void*, size_t, void*, void*);
typedef cufftDoubleReal (*cufftCallbackLoadD)(void*, size_t, void*, void*);
typedef void (*cufftCallbackStoreC)(void*, size_t, cufftComplex, void*, void*);
typedef void (*cufftCallbackStoreZ)(void*, size_t, cufftDoubleComplex, void*, void*);
typedef void (*cufftCallbackStoreR)(void*, size_t, cufftReal, void*, void*);
typedef void (*cufftCallbackStoreD)(void*, size_t, cufftDoubleReal, void*, void*);

// The umbrella and the device-wide algorithms hold host code, so only the parts that the file names are read.
//@@ part: cub/*
//@ cub cuda CUB_*
#include <cub/util_type.cuh>
#include <cub/util_ptx.cuh>
#include <cub/thread/thread_operators.cuh>

//@ *half*
#include <cuda_fp16.h>

//@ *bfloat16*
#include <cuda_bf16.h>

//@ BlockAdjacentDifference*
#include <cub/block/block_adjacent_difference.cuh>
//@ BlockDiscontinuity*
#include <cub/block/block_discontinuity.cuh>
//@ BlockExchange*
#include <cub/block/block_exchange.cuh>
//@ BlockHistogram* BLOCK_HISTO_*
#include <cub/block/block_histogram.cuh>
//@ BlockLoad* LoadDirect* BLOCK_LOAD_*
#include <cub/block/block_load.cuh>
//@ BlockMergeSort*
#include <cub/block/block_merge_sort.cuh>
//@ BlockRadixRank*
#include <cub/block/block_radix_rank.cuh>
//@ BlockRadixSort*
#include <cub/block/block_radix_sort.cuh>
//@ BlockReduce* BLOCK_REDUCE_*
#include <cub/block/block_reduce.cuh>
//@ BlockScan* BLOCK_SCAN_*
#include <cub/block/block_scan.cuh>
//@ BlockStore* StoreDirect* BLOCK_STORE_*
#include <cub/block/block_store.cuh>
//@ BlockShuffle*
#include <cub/block/block_shuffle.cuh>
//@ BlockRunLengthDecode*
#include <cub/block/block_run_length_decode.cuh>
//@ WarpExchange*
#include <cub/warp/warp_exchange.cuh>
//@ WarpLoad*
#include <cub/warp/warp_load.cuh>
//@ WarpMergeSort*
#include <cub/warp/warp_merge_sort.cuh>
//@ WarpReduce*
#include <cub/warp/warp_reduce.cuh>
//@ WarpScan*
#include <cub/warp/warp_scan.cuh>
//@ WarpStore*
#include <cub/warp/warp_store.cuh>
//@ ThreadLoad CacheLoadModifier LOAD_*
#include <cub/thread/thread_load.cuh>
//@ ThreadStore CacheStoreModifier STORE_*
#include <cub/thread/thread_store.cuh>
//@ ThreadReduce
#include <cub/thread/thread_reduce.cuh>
//@ ThreadScan*
#include <cub/thread/thread_scan.cuh>
//@ CacheModifiedInputIterator
#include <cub/iterator/cache_modified_input_iterator.cuh>
//@ CacheModifiedOutputIterator
#include <cub/iterator/cache_modified_output_iterator.cuh>

//@@ part: thrust/* cub/*
//@ thrust
#include <thrust/tuple.h>
#include <thrust/pair.h>
#include <thrust/functional.h>

//@@ part: thrust/*
//@ cuda
#include <cuda/functional>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda/std/tuple>

//@ counting_iterator make_counting_iterator
#include <thrust/iterator/counting_iterator.h>

//@ transform_iterator make_transform_iterator
#include <thrust/iterator/transform_iterator.h>

//@ zip_iterator make_zip_iterator
#include <thrust/iterator/zip_iterator.h>
