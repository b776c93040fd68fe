#include "support/toolkit/toolkit.hpp"

#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/os/find_program.hpp"
#include "support/os/own_file.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

#ifdef __aarch64__
constexpr std::string_view target_folder = "targets/sbsa-linux";
constexpr std::string_view multiarch_folder = "lib/aarch64-linux-gnu";
#else
constexpr std::string_view target_folder = "targets/x86_64-linux";
constexpr std::string_view multiarch_folder = "lib/x86_64-linux-gnu";
#endif

constexpr int newest_major = 16;
constexpr int oldest_major = 12;

bool is_accessible(const fs::path& path, int mode) { return ::access(path.c_str(), mode) == 0; }

/// Trying the few possible names is far quicker than listing a folder such as /usr/lib.
std::optional<fs::path> library_in(const fs::path& folder, std::string_view name) {
  for (int major = newest_major; major >= oldest_major; --major) {
    fs::path file = folder / fmt::format("lib{}.so.{}", name, major);
    if (is_accessible(file, R_OK)) return file;
  }
  return std::nullopt;
}

/// pip unpacks each part of CUDA 12 into a folder of its own. If `root` is NVRTC's folder, returns the subfolder
/// `inside` of each other part that has such a subfolder.
std::vector<fs::path> in_other_wheels(const fs::path& root, std::string_view inside) {
  std::vector<fs::path> folders;
  if (root.filename() != "cuda_nvrtc") return folders;
  for (const char* part : {"cuda_runtime", "cuda_nvcc", "cuda_cccl", "curand", "nvjitlink", "nvfatbin", "cuda_cupti"}) {
    fs::path folder = root.parent_path() / part / inside;
    if (is_accessible(folder, X_OK)) folders.push_back(std::move(folder));
  }
  return folders;
}

bool has_header(const std::vector<fs::path>& folders, std::string_view name) {
  return std::ranges::any_of(folders, [&](const fs::path& folder) { return is_accessible(folder / name, R_OK); });
}

std::vector<fs::path> include_dirs_in(const fs::path& root) {
  if (auto folders = in_other_wheels(root, "include"); has_header(folders, "cuda_fp16.h")) return folders;
  for (const fs::path& folder : {root / "include", root / target_folder / "include"}) {
    if (!is_accessible(folder / "cuda_fp16.h", R_OK)) continue;
    // From CUDA 13 on, libcu++, CUB and Thrust have a folder of their own.
    if (is_accessible(folder / "cccl", X_OK)) return {folder, folder / "cccl"};
    return {folder};
  }
  return {};
}

std::optional<Toolkit> toolkit_in(const fs::path& folder, std::string_view found_by) {
  std::error_code error;
  const fs::path root = fs::canonical(folder, error);
  if (error) return std::nullopt;
  for (const fs::path& libraries :
       {root / "lib64", root / "lib", root / target_folder / "lib", root / multiarch_folder}) {
    if (auto nvrtc = library_in(libraries, "nvrtc")) {
      return Toolkit{
          .root = root, .nvrtc = *nvrtc, .include_dirs = include_dirs_in(root), .found_by = std::string(found_by)};
    }
  }
  return std::nullopt;
}

std::optional<Toolkit> wheels_in(const fs::path& packages, std::string_view found_by) {
  if (!is_accessible(packages / "nvidia", X_OK)) return std::nullopt;
  for (int major = newest_major; major >= oldest_major; --major) {
    const std::string part = major == 12 ? "cuda_nvrtc" : fmt::format("cu{}", major);
    if (auto toolkit = toolkit_in(packages / "nvidia" / part, found_by)) return toolkit;
  }
  return std::nullopt;
}

/// The folder of Python packages that this copy of cukload is installed in, if any.
fs::path own_python_packages() {
  fs::path folder = (own_library().empty() ? own_program() : own_library()).parent_path();
  if (folder.filename() == "bin") folder = folder.parent_path();
  return folder.filename() == "cukload" && is_accessible(folder / "__init__.py", R_OK) ? folder.parent_path()
                                                                                       : fs::path();
}

/// `folder` may also be a Python environment or its folder of packages, with NVIDIA's wheels in it.
std::optional<Toolkit> toolkit_or_wheels_in(const fs::path& folder, std::string_view found_by) {
  if (auto toolkit = toolkit_in(folder, found_by)) return toolkit;
  if (auto toolkit = wheels_in(folder, found_by)) return toolkit;
  constexpr int newest_python = 20;
  constexpr int oldest_python = 8;
  for (int minor = newest_python; minor >= oldest_python; --minor) {
    if (auto toolkit = wheels_in(folder / fmt::format("lib/python3.{}/site-packages", minor), found_by)) return toolkit;
  }
  return std::nullopt;
}

/// Whether the toolkit is older than CUDA 12.4. The builtins library gives the minor version, which NVRTC's file name
/// lacks.
bool is_too_old(const Toolkit& toolkit) {
  return toolkit.nvrtc.extension() == ".12" && std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int minor) {
           return is_accessible(toolkit.nvrtc.parent_path() / fmt::format("libnvrtc-builtins.so.12.{}", minor), F_OK);
         });
}

/// Packages such as PyTorch bring NVRTC along, but not the headers.
bool is_complete(const Toolkit& toolkit) {
  return !is_too_old(toolkit) && toolkit.library("nvJitLink") && has_header(toolkit.include_dirs, "cub/version.cuh");
}

Toolkit named_toolkit(const fs::path& folder, std::string_view found_by) {
  if (auto toolkit = toolkit_or_wheels_in(folder, found_by)) return *toolkit;
  fail(ErrorCode::unavailable, "no NVRTC (libnvrtc.so.12 or newer) in {}, which {} names; name a CUDA toolkit's folder",
       folder.string(), found_by);
}

fs::path root_of_nvcc_on_path() {
  std::error_code ignored;
  return fs::canonical(program_on_path("nvcc").value_or(""), ignored).parent_path().parent_path();
}

}  // namespace

std::string Toolkit::identity() const {
  std::vector<fs::path> files{nvrtc, library("nvJitLink").value_or(""), bundled_program("ptxas").value_or(""),
                              nvrtc.parent_path() / "libcudadevrt.a"};
  // The runtime's headers, CCCL's and cuRAND's come in separate packages, so each can be replaced by itself.
  for (const fs::path& folder : include_dirs) {
    for (const char* header : {"cuda_fp16.h", "crt/mma.h", "cub/version.cuh", "curand_kernel.h"})
      files.push_back(folder / header);
  }
  std::string stamps;
  for (const fs::path& file : files) stamps += file_stamp(file);
  for (const fs::path& folder : system_include_dirs) stamps.append(folder.native()).push_back('\0');
  return nvrtc.filename().string() + ' ' + sha256(stamps).substr(0, 16);
}

std::optional<fs::path> Toolkit::library(std::string_view name) const {
  if (auto beside = library_in(nvrtc.parent_path(), name)) return beside;
  for (const fs::path& folder : in_other_wheels(root, "lib")) {
    if (auto file = library_in(folder, name)) return file;
  }
  return std::nullopt;
}

std::optional<fs::path> Toolkit::bundled_program(std::string_view name) const {
  if (auto file = program_in({root / "bin"}, name)) return file;
  return program_in(in_other_wheels(root, "bin"), name);
}

std::optional<fs::path> Toolkit::program(std::string_view name) const {
  if (auto own = bundled_program(name)) return own;
  return program_on_path(name);
}

Toolkit find_toolkit(const fs::path& chosen) {
  if (!chosen.empty()) return named_toolkit(chosen, "the toolkit option");
  if (const auto home = environment("CUDA_HOME")) return named_toolkit(*home, "CUDA_HOME");

  const std::array<std::pair<fs::path, std::string_view>, 8> places{{
      {own_python_packages(), "the Python package"},
      {environment("VIRTUAL_ENV").value_or(""), "VIRTUAL_ENV"},
      {environment("CONDA_PREFIX").value_or(""), "CONDA_PREFIX"},
      {build_toolkit(), "the build"},
      {root_of_nvcc_on_path(), "nvcc on PATH"},
      {"/usr/local/cuda", "its usual place"},
      {"/opt/cuda", "its usual place"},
      {"/usr", "its usual place"},
  }};
  std::vector<std::string> tried;
  std::vector<Toolkit> lacking;
  for (const auto& [folder, found_by] : places) {
    if (folder.empty()) continue;
    tried.push_back(folder.string());
    std::optional<Toolkit> toolkit = toolkit_or_wheels_in(folder, found_by);
    if (!toolkit) continue;
    if (is_complete(*toolkit)) return *toolkit;
    lacking.push_back(std::move(*toolkit));
  }
  if (!lacking.empty()) {
    return *std::ranges::min_element(lacking, {}, [](const Toolkit& toolkit) {
      return std::pair(is_too_old(toolkit), toolkit.include_dirs.empty());
    });
  }
  fail(ErrorCode::unavailable,
       "no CUDA toolkit with NVRTC (libnvrtc.so.12 or newer) in {}; install one, or set CUDA_HOME to its folder",
       join(tried, ", "));
}

}  // namespace cukload::detail
