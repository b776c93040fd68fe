#include "harness/toolkit.hpp"

#include "compile/link/linker.hpp"
#include "compile/nvrtc/nvrtc.hpp"
#include "harness/paths.hpp"
#include "harness/skip.hpp"
#include "inspect/cuda_programs.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

namespace cukload::test {

const detail::Toolkit& toolkit() {
  static const detail::Toolkit found = detail::find_toolkit({});
  return found;
}

int nvrtc_version() {
  static const int version = detail::Nvrtc(toolkit()).version();
  return version;
}

bool has_device_runtime() { return std::filesystem::exists(toolkit().nvrtc.parent_path() / "libcudadevrt.a"); }

bool skip_before_nvrtc(int version) {
  return skip_if(nvrtc_version() < version, "NVRTC is older than " + detail::cuda_version(version));
}

bool skip_without_own_nvcc() {
  static const bool is_same_release =
      detail::contains(detail::run_process({.words = {nvcc(), "--version"}}).out,
                       fmt::format("release {},", detail::cuda_version(nvrtc_version())));
  return skip_if(!is_same_release, "nvcc is of another CUDA release than NVRTC");
}

bool skip_without_cub() { return skip_before_nvrtc(12050); }
bool skip_without_nvdisasm() { return skip_if(!detail::find_cuda_program("nvdisasm"), "there is no nvdisasm"); }
bool skip_without_nvfatbin() { return skip_if(!detail::find_nvfatbin(toolkit()), "there is no nvFatbin"); }

}  // namespace cukload::test
