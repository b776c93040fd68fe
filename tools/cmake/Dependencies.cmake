# Finds what the library needs. Nothing is downloaded: `tools/dev` installs what is missing.

find_package(Threads REQUIRED)
if(NOT TARGET fmt::fmt) # A project that includes this one may build its own.
  find_package(fmt 9 REQUIRED)
endif()
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

# Debian's zstd and LZ4 packages have no CMake files.
function(cukload_find_library name header)
  find_path(CUKLOAD_${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(CUKLOAD_${name}_LIBRARY ${name} REQUIRED)
  add_library(cukload::${name} UNKNOWN IMPORTED)
  set_target_properties(cukload::${name} PROPERTIES
    IMPORTED_LOCATION ${CUKLOAD_${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${CUKLOAD_${name}_INCLUDE_DIR})
endfunction()
cukload_find_library(zstd zstd.h)
cukload_find_library(lz4 lz4.h)

# Only the toolkit's headers are used at build time; its libraries are opened at run time.
# FindCUDAToolkit would insist on nvcc and on libcudart, which NVIDIA's wheels needn't include.
find_program(CUKLOAD_NVCC nvcc HINTS ${CUKLOAD_CUDA_ROOT} ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES bin DOC "nvcc, which builds the images of the tests and the baselines of the benchmarks")
if(NOT CUKLOAD_CUDA_ROOT)
  set(beside_nvcc "")
  if(CUKLOAD_NVCC)
    file(REAL_PATH ${CUKLOAD_NVCC} real_nvcc)
    get_filename_component(beside_nvcc ${real_nvcc}/../.. ABSOLUTE)
  endif()
  find_path(CUKLOAD_CUDA_ROOT NAMES include/nvrtc.h targets/x86_64-linux/include/nvrtc.h
    HINTS ENV CUDA_HOME ${beside_nvcc} PATHS /usr/local/cuda /opt/cuda /usr NO_DEFAULT_PATH REQUIRED
    DOC "The CUDA toolkit to build against, and to fall back on at run time")
endif()
find_path(CUKLOAD_CUDA_INCLUDE_DIR nvrtc.h HINTS ${CUKLOAD_CUDA_ROOT}
  PATH_SUFFIXES include targets/x86_64-linux/include NO_DEFAULT_PATH REQUIRED)
add_library(cukload::cuda_headers INTERFACE IMPORTED)
target_include_directories(cukload::cuda_headers INTERFACE ${CUKLOAD_CUDA_INCLUDE_DIR})
# NVIDIA's installer keeps CUPTI apart. Without its headers, or NVTX's, the library does without.
if(EXISTS ${CUKLOAD_CUDA_ROOT}/extras/CUPTI/include)
  target_include_directories(cukload::cuda_headers INTERFACE ${CUKLOAD_CUDA_ROOT}/extras/CUPTI/include)
endif()
