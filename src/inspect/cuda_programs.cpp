#include "inspect/cuda_programs.hpp"

#include "support/build_info.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "support/toolkit.hpp"

#include <unistd.h>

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
    // Reading a cubin takes no compiler.
    const auto home = environment("CUDA_HOME");
    return home ? std::vector{fs::path(*home) / "bin"} : std::vector<fs::path>{};
  }
}

}  // namespace

std::optional<fs::path> find_cuda_program(std::string_view name) {
  std::vector<fs::path> folders = toolkit_folders();
  const std::string search = environment("PATH").value_or("");
  for (const std::string_view folder : split(search, ':')) folders.emplace_back(folder);
  folders.push_back(build_programs_folder());
  for (const fs::path& folder : folders) {
    fs::path file = folder / name;
    if (!folder.empty() && ::access(file.c_str(), X_OK) == 0) return file;
  }
  return std::nullopt;
}

fs::path find_nvdisasm() {
  if (auto program = find_cuda_program("nvdisasm")) return *program;
  fail(ErrorCode::unavailable,
       "listing machine code needs NVIDIA's nvdisasm, which is neither in the CUDA toolkit nor on PATH. Install "
       "nvidia-cuda-nvdisasm with pip (it lands in site-packages/nvidia/cu13/bin), cuda-nvdisasm with conda, or "
       "cuda-nvdisasm-13-0 with apt from NVIDIA's repository, and put its folder on PATH");
}

}  // namespace cukload::detail
