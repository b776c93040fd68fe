# Finds what the library needs. Nothing is downloaded: `tools/dev` installs what is missing.

# An older clang can't compile libstdc++'s ranges, and says so in pages of template errors.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "cukload needs clang 16 or newer, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

find_package(Threads REQUIRED)
if(NOT TARGET fmt::fmt) # A project that includes this one may build its own.
  find_package(fmt 9 REQUIRED)
endif()
# A Python process may load other versions of these libraries, so a wheel has private copies.
if(SKBUILD)
  set(OPENSSL_USE_STATIC_LIBS ON)
endif()
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

# Debian's zstd and LZ4 packages have no CMake files.
function(cukload_find_library name header)
  find_path(CUKLOAD_${name}_INCLUDE_DIR ${header} REQUIRED)
  if(SKBUILD)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  endif()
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
find_program(CUKLOAD_NVCC nvcc HINTS ${CUKLOAD_CUDA_ROOT} ENV CUDA_HOME ENV CONDA_PREFIX
  PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin
  DOC "nvcc, which builds the images of the tests and the baselines of the benchmarks")
if(NOT CUKLOAD_CUDA_ROOT)
  set(beside_nvcc "")
  if(CUKLOAD_NVCC)
    file(REAL_PATH ${CUKLOAD_NVCC} real_nvcc)
    get_filename_component(beside_nvcc ${real_nvcc}/../.. ABSOLUTE)
  endif()
  set(places $ENV{CUDA_HOME} $ENV{CONDA_PREFIX} ${beside_nvcc} /usr/local/cuda /opt/cuda /usr)
else()
  set(places ${CUKLOAD_CUDA_ROOT})
endif()

# Sets `variable` to the folder of that toolkit's headers, or to nothing if they are missing or too old.
function(cukload_cuda_headers variable root)
  set(${variable} "" PARENT_SCOPE)
  string(REPLACE aarch64 sbsa platform "${CMAKE_SYSTEM_PROCESSOR}")
  foreach(folder ${root}/include ${root}/targets/${platform}-linux/include)
    if(EXISTS ${folder}/nvrtc.h AND EXISTS ${folder}/cuda.h)
      file(STRINGS ${folder}/cuda.h line REGEX "^#define CUDA_VERSION ")
      if(line MATCHES "[0-9]+" AND CMAKE_MATCH_0 GREATER_EQUAL 12040)
        set(${variable} ${folder} PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
endfunction()

foreach(place IN LISTS places)
  cukload_cuda_headers(CUKLOAD_CUDA_INCLUDE_DIR ${place})
  if(CUKLOAD_CUDA_INCLUDE_DIR)
    set(CUKLOAD_CUDA_ROOT ${place} CACHE PATH "The CUDA toolkit to build against, and to fall back on at run time" FORCE)
    break()
  endif()
endforeach()
if(NOT CUKLOAD_CUDA_INCLUDE_DIR)
  list(JOIN places ", " places)
  message(FATAL_ERROR "cukload needs cuda.h and nvrtc.h of CUDA 12.4 or newer, and found none in ${places}. "
    "Install a toolkit, or set CUKLOAD_CUDA_ROOT to its folder.")
endif()
add_library(cukload::cuda_headers INTERFACE IMPORTED)
target_include_directories(cukload::cuda_headers INTERFACE ${CUKLOAD_CUDA_INCLUDE_DIR})
# NVIDIA's installer keeps CUPTI apart. Without its headers, or NVTX's, the library does without.
if(EXISTS ${CUKLOAD_CUDA_ROOT}/extras/CUPTI/include)
  target_include_directories(cukload::cuda_headers INTERFACE ${CUKLOAD_CUDA_ROOT}/extras/CUPTI/include)
endif()
