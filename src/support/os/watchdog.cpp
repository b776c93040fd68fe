#include "support/os/watchdog.hpp"

#include "support/fail.hpp"
#include "support/os/process.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <mutex>
#include <set>

namespace cukload::detail {
namespace {

/// Reads process groups until its input closes, then kills the last group and removes the folder. The removal is tried
/// twice, because a program that was just killed may still create one more file.
constexpr const char* script = R"(group=0
while read -r next; do group=$next; done
[ "$group" = 0 ] || kill -s KILL -- "-$group"
[ -z "$1" ] || rm -rf -- "$1" || rm -rf -- "$1")";

struct WatchdogRegistry {
  std::mutex mutex;
  std::set<const Watchdog*> live;
};

WatchdogRegistry& watchdogs() {
  static auto* const all =
      new WatchdogRegistry;  // Never destroyed, since a thread may still compile while the process exits.
  return *all;
}

void reap(pid_t process) noexcept {
  while (::waitpid(process, nullptr, 0) < 0 && errno == EINTR) continue;
}

}  // namespace

Watchdog::Watchdog(const std::filesystem::path& folder) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail(ErrorCode::unavailable, "can't make a socket: {}", system_message(errno));
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  process_ = start_process({.words = {"/bin/sh", "-c", script, "cukload-watchdog", folder}, .environment = {"PATH"}},
                           {.in = theirs.get()}, ProcessGroup::own);
  const std::scoped_lock lock(watchdogs().mutex);
  watchdogs().live.insert(this);
}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(watchdogs().mutex);
    watchdogs().live.erase(this);
  }
  ::kill(process_, SIGKILL);
  reap(process_);
}

void Watchdog::watch(pid_t group) const noexcept {
  std::array<char, 16> line{};
  char* const end = std::to_chars(line.data(), &line.back(), group).ptr;
  *end = '\n';
  ::send(socket_.get(), line.data(), static_cast<std::size_t>(end + 1 - line.data()), MSG_NOSIGNAL);
}

void Watchdog::clean_up_all() noexcept {
  watchdogs().mutex.lock();
  for (const Watchdog* watchdog : watchdogs().live) ::shutdown(watchdog->socket_.get(), SHUT_WR);
  for (const Watchdog* watchdog : watchdogs().live) reap(watchdog->process_);
}

}  // namespace cukload::detail
