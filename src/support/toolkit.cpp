#include "support/toolkit.hpp"

#include "support/build_info.hpp"
#include "support/fail.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"

#include <sys/stat.h>
#include <unistd.h>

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

bool can(const fs::path& path, int mode) { return ::access(path.c_str(), mode) == 0; }

/// Trying the few possible names is far quicker than listing a folder such as /usr/lib.
std::optional<fs::path> library_in(const fs::path& folder, std::string_view name) {
  constexpr int newest_major = 16;
  constexpr int oldest_major = 12;
  for (int major = newest_major; major >= oldest_major; --major) {
    fs::path file = folder / fmt::format("lib{}.so.{}", name, major);
    if (can(file, R_OK)) return file;
  }
  return std::nullopt;
}

std::optional<fs::path> on_path(std::string_view name) {
  const std::string search = environment("PATH").value_or("");
  for (const std::string_view folder : split(search, ':')) {
    fs::path file = fs::path(folder) / name;
    if (!folder.empty() && can(file, X_OK)) return file;
  }
  return std::nullopt;
}

std::vector<fs::path> include_dirs_in(const fs::path& root) {
  for (const fs::path& folder : {root / "include", root / target_folder / "include"}) {
    if (!can(folder / "cuda_fp16.h", R_OK)) continue;
    // From CUDA 13 on, libcu++, CUB and Thrust have a folder of their own.
    if (can(folder / "cccl", X_OK)) return {folder, folder / "cccl"};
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

Toolkit named_toolkit(const fs::path& folder, std::string_view found_by) {
  if (auto toolkit = toolkit_in(folder, found_by)) return *toolkit;
  fail(ErrorCode::unavailable, "no NVRTC (libnvrtc.so.12 or newer) in {}, which {} names; name a CUDA toolkit's folder",
       folder.string(), found_by);
}

fs::path root_of_nvcc_on_path() {
  std::error_code ignored;
  return fs::canonical(on_path("nvcc").value_or(""), ignored).parent_path().parent_path();
}

}  // namespace

std::string Toolkit::identity() const {
  std::vector<fs::path> files{nvrtc, library("nvJitLink").value_or(""), nvrtc.parent_path() / "libcudadevrt.a"};
  // The runtime's headers, CCCL's and cuRAND's are packaged, and so replaced, apart from each other.
  for (const fs::path& folder : include_dirs) {
    for (const char* header : {"cuda_fp16.h", "crt/mma.h", "cub/version.cuh", "curand_kernel.h"})
      files.push_back(folder / header);
  }
  std::string stamps;
  for (const fs::path& file : files) {
    // Whole seconds only, since a container's layers keep no more.
    struct stat status{};
    stamps += ::stat(file.c_str(), &status) == 0 ? fmt::format("{} {};", status.st_size, status.st_mtime) : ";";
  }
  return nvrtc.filename().string() + ' ' + sha256(stamps).substr(0, 16);
}

std::optional<fs::path> Toolkit::library(std::string_view name) const { return library_in(nvrtc.parent_path(), name); }

std::optional<fs::path> Toolkit::program(std::string_view name) const {
  fs::path own = root / "bin" / name;
  return can(own, X_OK) ? std::optional(std::move(own)) : on_path(name);
}

Toolkit find_toolkit(const fs::path& chosen) {
  if (!chosen.empty()) return named_toolkit(chosen, "the toolkit option");
  if (const auto home = environment("CUDA_HOME")) return named_toolkit(*home, "CUDA_HOME");

  const std::array<std::pair<fs::path, std::string_view>, 6> places{{
      {build_toolkit(), "the build"},
      {root_of_nvcc_on_path(), "nvcc on PATH"},
      {environment("CONDA_PREFIX").value_or(""), "CONDA_PREFIX"},
      {"/usr/local/cuda", "its usual place"},
      {"/opt/cuda", "its usual place"},
      {"/usr", "its usual place"},
  }};
  std::vector<std::string> tried;
  for (const auto& [folder, found_by] : places) {
    if (folder.empty()) continue;
    if (auto toolkit = toolkit_in(folder, found_by)) return *toolkit;
    tried.push_back(folder.string());
  }
  fail(ErrorCode::unavailable,
       "no CUDA toolkit with NVRTC (libnvrtc.so.12 or newer) in {}; install one, or set CUDA_HOME to its folder",
       join(tried, ", "));
}

}  // namespace cukload::detail
