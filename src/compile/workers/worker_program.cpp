#include "compile/workers/worker_program.hpp"

#include "support/os/own_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* worker_name = "cukload-worker";

/// Checks the file's owner, because a folder near the program may be /tmp, where anyone can plant a file with the right
/// name. A planted symlink could point to another program of root's, or change after the check, so the symlink's target
/// is what gets checked and run.
fs::path trusted_worker_in(const fs::path& folder, const fs::path& shipped_with) {
  std::error_code ignored;
  const fs::path file = fs::canonical(folder / worker_name, ignored);
  struct stat status{};
  struct stat companion{};
  const bool is_trusted = file.filename() == worker_name && ::lstat(file.c_str(), &status) == 0 &&
                          S_ISREG(status.st_mode) && ::access(file.c_str(), X_OK) == 0 &&
                          ::stat(shipped_with.c_str(), &companion) == 0 &&
                          (status.st_uid == companion.st_uid || status.st_uid == 0 || status.st_uid == ::geteuid());
  return is_trusted ? file : fs::path();
}

/// A statically linked program may be anywhere, so linking the library adds the worker's folder to the program's run
/// path.
fs::path worker_on_run_path() {
  for (const fs::path& folder : loader_folders()) {
    if (fs::path file = trusted_worker_in(folder, folder); !file.empty()) return file;
  }
  return {};
}

}  // namespace

fs::path worker_near(const fs::path& shipped) {
  if (shipped.empty()) return {};
  for (const char* route : {".", "bin", "../bin", "../libexec/cukload", "../../bin", "../../libexec/cukload"}) {
    if (fs::path file = trusted_worker_in(shipped.parent_path() / route, shipped); !file.empty()) return file;
  }
  return {};
}

fs::path find_worker_program() {
  fs::path found = worker_near(own_library());
  if (found.empty()) found = worker_near(own_program());
  return found.empty() ? worker_on_run_path() : found;
}

}  // namespace cukload::detail
