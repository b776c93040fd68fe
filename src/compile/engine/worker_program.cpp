#include "compile/engine/worker_program.hpp"

#include "support/own_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* worker_name = "cukload-worker";

/// Two folders up from a program may be /tmp, where anyone could leave a file of the right name.
bool is_trusted_program(const fs::path& file, const fs::path& shipped_with) {
  struct stat status{};
  struct stat companion{};
  return ::stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) && ::access(file.c_str(), X_OK) == 0 &&
         ::stat(shipped_with.c_str(), &companion) == 0 &&
         (status.st_uid == companion.st_uid || status.st_uid == 0 || status.st_uid == ::geteuid());
}

fs::path worker_near(const fs::path& shipped) {
  if (shipped.empty()) return {};
  for (const char* folder : {".", "bin", "../bin", "../libexec/cukload", "../../bin", "../../libexec/cukload"}) {
    fs::path file = (shipped.parent_path() / folder / worker_name).lexically_normal();
    if (is_trusted_program(file, shipped)) return file;
  }
  return {};
}

/// A program with the static library may lie anywhere, so linking that adds the worker's folder to its run path.
fs::path worker_on_run_path() {
  for (const fs::path& folder : loader_folders()) {
    if (is_trusted_program(folder / worker_name, folder)) return folder / worker_name;
  }
  return {};
}

}  // namespace

fs::path find_worker_program() {
  fs::path found = worker_near(own_library());
  if (found.empty()) found = worker_near(own_program());
  return found.empty() ? worker_on_run_path() : found;
}

}  // namespace cukload::detail
