#include "source/host_headers/header_kinds.hpp"

#include "source/host_headers/catalogue.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace cukload::detail {
namespace {

constexpr std::string_view standard_headers =
    " algorithm any array atomic barrier bit bitset cerrno cfenv charconv chrono clocale codecvt compare complex"
    " concepts condition_variable coroutine csetjmp csignal cuchar cwchar cwctype deque exception execution expected"
    " filesystem format forward_list fstream functional future iomanip ios iosfwd iostream istream iterator latch list"
    " locale map memory memory_resource mutex numbers numeric optional ostream print queue random ranges ratio regex"
    " scoped_allocator semaphore set shared_mutex source_location span sstream stack stdexcept stop_token streambuf"
    " string string_view syncstream system_error thread tuple typeindex typeinfo unordered_map unordered_set valarray"
    " variant vector version bits/stdc++.h complex.h errno.h fenv.h locale.h setjmp.h signal.h stdatomic.h tgmath.h"
    " threads.h uchar.h wchar.h wctype.h aio.h arpa/inet.h dirent.h dlfcn.h fcntl.h fnmatch.h getopt.h glob.h grp.h"
    " libgen.h malloc.h net/if.h netdb.h netinet/in.h netinet/tcp.h omp.h poll.h pthread.h pwd.h regex.h sched.h"
    " semaphore.h spawn.h sys/file.h sys/ioctl.h sys/ipc.h sys/mman.h sys/param.h sys/resource.h sys/select.h"
    " sys/shm.h sys/socket.h sys/stat.h sys/statvfs.h sys/syscall.h sys/time.h sys/times.h sys/uio.h sys/un.h"
    " sys/utsname.h sys/wait.h syslog.h termios.h unistd.h utime.h ";

/// The C library's, the kernel's and the host compiler's other headers, and those that have a stand-in.
constexpr std::string_view system_headers =
    "sys/* bits/* linux/* asm/* asm-generic/* gnu/* net/* netinet/* arpa/* ext/* tr1/* experimental/* parallel/* "
    "*intrin.h* arm_neon.h cpuid.h mm_malloc.h cxxabi.h execinfo.h byteswap.h err.h error.h elf.h link.h ifaddrs.h "
    "iconv.h langinfo.h libintl.h numa.h sysexits.h ucontext.h values.h wordexp.h ftw.h openacc.h assert.h cassert "
    "float.h cfloat stdint.h cstdint inttypes.h cinttypes ccomplex ctgmath strstream";

constexpr std::string_view toolkit_headers =
    "cuda* cub/* thrust/* nv/* crt/* cooperative_groups* curand* cuComplex.h mma.h math_constants.h nvfunctional "
    "fatbinary* CL/*";

struct HostLibrary {
  std::string_view headers;
  std::string_view macros;
};

constexpr auto host_libraries = std::to_array<HostLibrary>({
    {"torch/* ATen/* c10/* THC/*", "TORCH_* AT_* C10_* CAFFE2_* CUDA_KERNEL_* PYBIND11_* PY_* Py*"},
    {"pybind11/* nanobind/* Python.h numpy/*", "PYBIND11_* NB_* PY_* Py* NPY_*"},
    {"tensorflow/*", "TF_* EIGEN_* GOOGLE_*"},
    {"mpi.h", "MPI* OMPI_* OPEN_MPI"},
    {"opencv2/*", "CV_* OPENCV_* HAVE_OPENCV_*"},
    {"GL/* GLFW/* EGL/* GLES* glad/* vulkan/* X11/* SDL*", "GL* EGL* VK_* SDL_* FREEGLUT*"},
    {"gtest/* gmock/* catch2/* doctest* benchmark/*", "GTEST_* CATCH_* DOCTEST_* BENCHMARK*"},
    {"glog/* gflags/* fmt/* spdlog/* nlohmann/*", "GLOG_* GFLAGS_* FMT_* SPDLOG_* NLOHMANN_*"},
    {"boost/* tbb/*", "BOOST_* TBB_*"},
    {"hdf5.h H5Cpp.h netcdf.h", "H5* NC_*"},
    {"png.h jpeglib.h zlib.h FreeImage.h stb_image*", "PNG_* JPEG_* ZLIB_* Z_* FREEIMAGE_* STBI*"},
    {"cblas.h lapacke.h mkl* fftw3.h", "CBLAS_* OPENBLAS_* LAPACK_* MKL_* INTEL_MKL_* FFTW_*"},
    {"mex.h jni.h", "MX_* JNI*"},
    {"cublas* cufft* cusolver* cusparse* cudnn* cupti* cufile* cutensor*",
     "CUBLAS* CUFFT* CUSOLVER* CUSPARSE* CUDNN* CUPTI* CUFILE* CUTENSOR*"},
    {"nccl.h npp* nvml.h nvrtc.h nvJitLink.h nvFatbin.h nvjpeg.h nvToolsExt* nvtx3/* nvsci* nvperf* NvInfer*",
     "NCCL_* NPP_* NVML_* NVRTC_* NVJPEG_* NVTX* NV_TENSORRT_*"},
});

}  // namespace

bool is_standard_header(std::string_view name) {
  return !contains(name, " ") && contains(standard_headers, std::string{" "}.append(name).append(" "));
}

bool is_implicit_header(std::string_view name) { return is_listed_in(Placement::implicit, name); }

std::optional<std::string_view> host_library_macros(std::string_view name) {
  for (const HostLibrary& library : host_libraries) {
    if (matches_list(library.headers, name)) return library.macros;
  }
  return std::nullopt;
}

bool is_system_header(std::string_view name) {
  return is_standard_header(name) || matches_list(system_headers, name) || is_implicit_header(name);
}

bool has_toolkit_name(std::string_view name) { return matches_list(toolkit_headers, name); }

bool is_third_party_header(std::string_view name) {
  return !is_system_header(name) && !has_toolkit_name(name) && !host_library_macros(name);
}

}  // namespace cukload::detail
