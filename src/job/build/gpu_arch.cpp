#include "job/build/gpu_arch.hpp"

#include <cukload/error.hpp>

#include "compile/cache/cache.hpp"
#include "compile/compiler_state.hpp"
#include "image/target.hpp"
#include "support/access.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace cukload::job {
namespace {

namespace fs = std::filesystem;

std::string content_or_nothing(const fs::path& file) {
  try {
    return detail::read_file(file);
  } catch (const Error&) {
    return {};
  }
}

/// Unset and empty differ: an empty CUDA_VISIBLE_DEVICES hides every GPU.
std::string setting(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): no thread yet.
  return value == nullptr ? "unset" : std::string("=") + value;
}

std::string identity(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {} {}\n", file.string(), status.st_ino, status.st_size, status.st_mtime);
}

/// The files that decide which libcuda the loader finds. Opening libcuda itself would take longer than a cache hit.
std::string driver_library() {
  std::string text = content_or_nothing("/proc/driver/nvidia/version") + identity("/etc/ld.so.cache");
  const std::string folders = detail::environment("LD_LIBRARY_PATH").value_or("");
  for (const std::string_view folder : detail::split(folders, ':')) text += identity(fs::path(folder) / "libcuda.so.1");
  return text;
}

/// A container is given only some nodes, and a batch scheduler lets a job open only some.
std::string device_nodes() {
  std::vector<std::string> nodes;
  std::error_code error;
  for (fs::directory_iterator entry("/dev", error), end; !error && entry != end; entry.increment(error)) {
    const fs::path& node = entry->path();
    struct stat status{};
    if (!node.filename().native().starts_with("nvidia") || ::stat(node.c_str(), &status) != 0) continue;
    nodes.push_back(fmt::format("{} {} {}", node.string(), status.st_rdev, ::access(node.c_str(), R_OK | W_OK)));
  }
  std::ranges::sort(nodes);
  return detail::join(nodes, "\n");
}

/// Returns nothing without a boot id, since other machines may share the cache.
std::optional<detail::CacheKey> machine_key(int ordinal) {
  std::string boot = content_or_nothing("/proc/sys/kernel/random/boot_id");
  if (boot.empty()) return std::nullopt;
  detail::CacheKey key{.subject = "the GPU's architecture",
                       .facts = {{"the boot", std::move(boot)},
                                 {"the device", std::to_string(ordinal)},
                                 {"the driver", driver_library()},
                                 {"the device nodes", device_nodes()}}};
  for (const char* variable : {"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                               "CUDA_MPS_PIPE_DIRECTORY", "LD_PRELOAD"}) {
    key.facts.push_back({variable, setting(variable)});
  }
  return key;
}

}  // namespace

std::optional<std::string> remembered_gpu_arch(const Compiler& compiler, int device) {
  detail::Cache* cache = detail::Access::state(compiler)->cache();
  const std::optional<detail::CacheKey> key = cache != nullptr ? machine_key(device) : std::nullopt;
  const auto is_target = [](std::string_view text) { return detail::try_parse_target(text).has_value(); };
  const detail::Cache::Payload known = cache != nullptr && key ? cache->find(*key, is_target) : nullptr;
  return known ? std::optional(*known) : std::nullopt;
}

void remember_gpu_arch(const Compiler& compiler, int device, const std::string& arch) {
  detail::Cache* cache = detail::Access::state(compiler)->cache();
  const std::optional<detail::CacheKey> key = cache != nullptr ? machine_key(device) : std::nullopt;
  if (cache != nullptr && key) cache->store(*key, arch);
}

}  // namespace cukload::job
