#include "compile/engine/worker_program.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// Empty if this code is linked into the program itself.
fs::path this_library() {
  Dl_info symbol{};
  link_map* object = nullptr;
  const int found =
      ::dladdr1(reinterpret_cast<void*>(&this_library), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return found != 0 ? object->l_name : "";
}

/// Two folders up from a program may be /tmp, where anyone could leave a file of the right name.
bool is_trusted_program(const fs::path& file, uid_t shipper) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) && ::access(file.c_str(), X_OK) == 0 &&
         (status.st_uid == shipper || status.st_uid == 0 || status.st_uid == ::geteuid());
}

fs::path worker_near(const fs::path& shipped) {
  std::error_code error;
  const fs::path real = fs::canonical(shipped, error);
  struct stat status{};
  if (error || ::stat(real.c_str(), &status) != 0) return {};
  for (const char* folder : {".", "bin", "../bin", "../libexec/cukload", "../../bin", "../../libexec/cukload"}) {
    fs::path file = (real.parent_path() / folder / "cukload-worker").lexically_normal();
    if (is_trusted_program(file, status.st_uid)) return file;
  }
  return {};
}

}  // namespace

fs::path find_worker_program() {
  const fs::path found = worker_near(this_library());
  return found.empty() ? worker_near("/proc/self/exe") : found;
}

}  // namespace cukload::detail
