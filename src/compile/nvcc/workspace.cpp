#include "compile/nvcc/workspace.hpp"

#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// nvcc gives the folder's path to a shell, so a `TMPDIR` with spaces or the like is passed over.
fs::path make_folder() {
  std::string failure;
  for (const std::string& parent : {environment("TMPDIR").value_or("/tmp"), std::string("/tmp")}) {
    std::error_code error;
    std::string path = fs::canonical(parent, error) / "cukload-nvcc-XXXXXX";
    if (!error && !is_plain_word(path)) error = std::make_error_code(std::errc::invalid_argument);
    if (!error && ::mkdtemp(path.data()) != nullptr) return path;
    failure = fmt::format("{}: {}", parent, system_message(error ? error.value() : errno));
  }
  fail(ErrorCode::io,
       "can't make a folder for nvcc in {}; set TMPDIR to a writable one with no spaces or symbols in its path",
       failure);
}

}  // namespace

bool is_plain_word(std::string_view word) noexcept {
  return std::ranges::all_of(word, [](char c) {
    return (is_word(c) && c != '$' && static_cast<unsigned char>(c) < 0x80) || contains("/.-+=", {&c, 1});
  });
}

Workspace::Workspace() : path_(make_folder()), watchdog_(path_) {}

Workspace::~Workspace() {
  // A program that was just killed may still be creating its last file.
  constexpr int most_tries = 50;
  std::error_code error;
  for (int tries = 0; tries < most_tries; ++tries) {
    fs::remove_all(path_, error);
    if (!error) break;
    ::poll(nullptr, 0, Stop::poll_ms);
  }
}

void Workspace::write(std::string_view relative, std::string_view content) const {
  const fs::path file = path_ / relative;
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  const Descriptor out(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!out || !write_all(out.get(), content)) {
    fail(ErrorCode::io, "can't write {} for nvcc: {}", file.string(), system_message(errno));
  }
}

void Workspace::link(std::string_view relative, const fs::path& folder) const {
  std::error_code error;
  const fs::path target = fs::absolute(folder.empty() ? "." : folder, error);
  if (!error) fs::create_directory_symlink(target, path_ / relative, error);
  if (error) fail(ErrorCode::io, "can't link to {} for nvcc: {}", folder.string(), system_message(error.value()));
}

ProcessResult Workspace::run(Command command, const Stop& stop, std::string_view work) const {
  command.folder = path_;
  command.environment.push_back("TMPDIR=" + path_.string());
  command.environment.push_back("PWD=" + path_.string());
  const Descriptor log = memory_file();
  const pid_t child = start_process(command, {.out = log.get(), .err = log.get()}, ProcessGroup::own);
  watchdog_.watch(child);

  // If the application reaps children itself, the status is lost. A failure then shows as missing output.
  int status = 0;
  const Descriptor process(static_cast<int>(::syscall(SYS_pidfd_open, child, 0)));
  pollfd ending{.fd = process.get(), .events = POLLIN, .revents = 0};
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (stop.requested()) {
      ::kill(-child, SIGKILL);
      while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
      watchdog_.watch(0);
      stop.check(work);
    }
    ::poll(&ending, 1, Stop::poll_ms);
  }
  watchdog_.watch(0);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .err = read_from_start(log, "nvcc's output")};
}

}  // namespace cukload::detail
