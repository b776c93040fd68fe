#include "attach/ready_order.hpp"

#include "attach/journal.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ostream>

namespace cukload::attach {
namespace {

/// The program's own `stdout`. This library has another libc, and so another stream.
struct ProgramStream {
  std::FILE* stream = nullptr;
  decltype(&std::fflush) flush = nullptr;
};

constinit ProgramStream program_stream;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

bool is_output_searched() { return shared_state().searched_pipes.front().inode != 0; }

bool is_end_of(int descriptor, const SearchedPipe& pipe) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) && status.st_ino == pipe.inode;
}

bool has_unread_bytes(int descriptor) {
  int unread = 0;
  pollfd reader_gone{.fd = descriptor, .events = 0, .revents = 0};
  return ::ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0 &&  // NOLINT(*-vararg)
         ::poll(&reader_gone, 1, 0) <= 0;
}

bool has_unread_output(const SearchedPipe& pipe) {
  if (pipe.inode == 0) return false;
  if (is_end_of(pipe.stream, pipe)) return has_unread_bytes(pipe.stream);
  // This process prints elsewhere, but another one may have printed the text.
  const int file = ::open(pipe.path.data(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);  // NOLINT(*-vararg)
  if (file < 0) return false;
  const bool has_unread = is_end_of(file, pipe) && has_unread_bytes(file);
  ::close(file);
  return has_unread;
}

}  // namespace

void prepare_streams(void* program) noexcept {
  if (!is_output_searched()) return;
  auto* const* const stream = static_cast<std::FILE**>(::dlsym(program, "stdout"));
  const auto set_buffer = reinterpret_cast<decltype(&std::setvbuf)>(::dlsym(program, "setvbuf"));
  if (stream == nullptr || set_buffer == nullptr) return;
  // The text needn't end its line. A tool that prints elsewhere keeps a line's buffer, which is faster.
  const bool prints_to_command = std::ranges::any_of(
      shared_state().searched_pipes, [](const SearchedPipe& pipe) { return is_end_of(STDOUT_FILENO, pipe); });
  set_buffer(*stream, nullptr, prints_to_command ? _IONBF : _IOLBF, 0);
  program_stream = {.stream = *stream, .flush = reinterpret_cast<decltype(&std::fflush)>(::dlsym(program, "fflush"))};
  // libstdc++'s cout and clog have buffers of their own after sync_with_stdio(false).
  for (const char* const symbol : {"_ZSt4cout", "_ZSt4clog"}) {
    void* const object = ::dlsym(program, symbol);
    const bool is_constructed = object != nullptr && *static_cast<void**>(object) != nullptr;
    if (is_constructed) static_cast<std::ostream*>(object)->setf(std::ios::unitbuf);
  }
}

std::int64_t begin_cost() noexcept {
  const SharedState& shared = shared_state();
  if (!is_output_searched() || shared.searched_until_ns == search_is_over) return clock_ns();
  if (program_stream.flush != nullptr) program_stream.flush(program_stream.stream);
  const std::int64_t now = clock_ns();
  while (shared.searched_until_ns < now && std::ranges::any_of(shared.searched_pipes, has_unread_output)) ::usleep(20);
  return clock_ns();
}

std::int64_t begin_quick_call() noexcept { return shared_state().has_gate ? begin_cost() : clock_ns(); }

void note_launch_for_gate() noexcept {
  SharedState& shared = shared_state();
  if (!shared.has_gate) return;
  const std::int64_t now = begin_cost();
  std::int64_t latest = shared.last_launch_ns;
  while (latest < now && !shared.last_launch_ns.compare_exchange_weak(latest, now)) {
  }
}

void note_output_route() {
  if (!is_output_searched()) return;
  SharedState& shared = shared_state();
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat status{};
    if (::fstat(stream, &status) != 0) continue;
    const bool is_searched = std::ranges::count(shared.searched_pipes, status.st_ino, &SearchedPipe::inode) != 0;
    if ((S_ISFIFO(status.st_mode) && !is_searched) || S_ISSOCK(status.st_mode)) shared.has_piped_output = true;
    if (!S_ISREG(status.st_mode)) continue;
    const std::string file = link_target("/proc/self/fd/" + std::to_string(stream));
    // The link is there already after this process's first kernel.
    std::ignore = ::symlink(file.c_str(), in_folder(log_link_prefix + std::to_string(status.st_ino)).c_str());
  }
}

}  // namespace cukload::attach
