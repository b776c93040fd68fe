#include "verbs/profile/access.hpp"

#include "inspect/cuda_programs.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <linux/capability.h>
#include <unistd.h>

#include <charconv>
#include <cstdint>
#include <optional>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* standalone_folder = "/opt/nvidia/nsight-compute";

/// The number after `key` in one of /proc's tables.
std::optional<std::uint64_t> hexadecimal_field(const char* file, std::string_view key) {
  if (::access(file, R_OK) != 0) return std::nullopt;
  const std::string text = detail::read_file(file);
  for (const std::string_view line : detail::split(text, '\n')) {
    if (!line.starts_with(key)) continue;
    const std::string_view digits = detail::trim(line.substr(key.size()));
    std::uint64_t value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value, 16).ec == std::errc()) return value;
  }
  return std::nullopt;
}

}  // namespace

fs::path find_ncu() {
  if (auto program = detail::find_cuda_program("ncu")) return *program;
  fs::path newest;
  std::error_code ignored;
  // Each release has a folder, such as 2025.3.0.
  for (const auto& release : fs::directory_iterator(standalone_folder, ignored)) {
    const fs::path program = release.path() / "ncu";
    if (program > newest && ::access(program.c_str(), X_OK) == 0) newest = program;
  }
  if (!newest.empty()) return newest;
  detail::fail(ErrorCode::unavailable,
               "profiling needs Nsight Compute's ncu, which is not in the CUDA toolkit, on PATH or in {}. Install "
               "cuda-nsight-compute-13-0 with apt from NVIDIA's repository, or nsight-compute with conda, and put "
               "its folder on PATH",
               standalone_folder);
}

std::string describe_counter_permission() {
  const auto admin_only = hexadecimal_field("/proc/driver/nvidia/params", "RmProfilingAdminOnly:");
  if (!admin_only) detail::fail(ErrorCode::unavailable, "no driver says who may read them; 'cukload profile' tries");
  if (*admin_only == 0) return "every user may read them";
  const std::uint64_t capabilities = hexadecimal_field("/proc/self/status", "CapEff:").value_or(0);
  if (((capabilities >> CAP_SYS_ADMIN) & 1U) != 0) return "administrators may read them, and this user is one";
  detail::fail(ErrorCode::unavailable, "only administrators may read them. {}", counter_permission_remedy);
}

}  // namespace cukload::cli
