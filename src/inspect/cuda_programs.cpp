#include "inspect/cuda_programs.hpp"

#include "support/fail.hpp"
#include "support/os/find_program.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"
#include "support/toolkit/toolkit.hpp"

#include <vector>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> toolkit_folders() {
  try {
    const fs::path root = find_toolkit({}).root;
    // pip unpacks all of CUDA 13 into nvidia/cu13, but each part of CUDA 12 into a folder of its own beside that.
    return {root / "bin", root.parent_path() / "cu13/bin"};
  } catch (const Error&) {
    // Disassembling doesn't need NVRTC, so an install without NVRTC will do.
    const auto home = environment("CUDA_HOME");
    return home ? std::vector{fs::path(*home) / "bin"} : std::vector<fs::path>{};
  }
}

}  // namespace

std::optional<fs::path> find_cuda_program(std::string_view name) {
  if (auto program = program_in(toolkit_folders(), name)) return program;
  if (auto program = program_on_path(name)) return program;
  return program_in({build_programs_folder()}, name);
}

fs::path find_nvdisasm() {
  if (auto program = find_cuda_program("nvdisasm")) return *program;
  fail(ErrorCode::unavailable,
       "listing machine code needs NVIDIA's nvdisasm, which is neither in the CUDA toolkit nor on PATH. Install "
       "nvidia-cuda-nvdisasm with pip (it lands in site-packages/nvidia/cu13/bin), cuda-nvdisasm with conda, or "
       "cuda-nvdisasm-13-0 with apt from NVIDIA's repository, and put its folder on PATH");
}

}  // namespace cukload::detail
