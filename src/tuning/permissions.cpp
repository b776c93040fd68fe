#include "tuning/permissions.hpp"

#include "support/fail.hpp"
#include "support/os/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

void refuse_if_open_to_all(const fs::path& path, const struct stat& status) {
  if ((status.st_mode & S_IWOTH) == 0) return;
  fail(ErrorCode::io,
       "won't use tuning results in {}: its mode, {:o}, lets any user plant code in it. "
       "If you trust what it holds, run chmod o-w on it; or else use a folder that is yours or your group's",
       path.native(), status.st_mode & 07777U);
}

}  // namespace

void check_tuning_folder(const fs::path& folder) {
  struct stat status{};
  if (::stat(folder.c_str(), &status) == 0) refuse_if_open_to_all(folder, status);
}

void make_tuning_folder(const fs::path& folder) {
  if (!make_folders(folder, 0775)) fail_tuning_folder("store", folder, errno);
  check_tuning_folder(folder);
}

std::string read_tuning_file(const fs::path& file) {
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!opened || ::fstat(opened.get(), &status) != 0) {
    const int cause = errno;
    fail(ErrorCode::io, "can't read {}: {}", file.native(), system_message(cause));
  }
  refuse_if_open_to_all(file, status);
  return read_all(opened.get(), file.native());
}

void fail_tuning_folder(std::string_view action, const fs::path& folder, int error_number) {
  fail(ErrorCode::io, "can't {} tuning results in {}: {}. Set CUKLOAD_TUNING_DIR to a writable folder with room",
       action, folder.native(), system_message(error_number));
}

}  // namespace cukload::detail
