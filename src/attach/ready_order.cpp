#include "attach/ready_order.hpp"

#include "attach/journal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace cukload::attach {
namespace {

enum class OutputRoute : std::uint8_t { to_command, to_other_process, to_file };

OutputRoute route_of(int descriptor) {
  struct stat status{};
  if (::fstat(descriptor, &status) != 0 || (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)))
    return OutputRoute::to_file;
  const bool is_searched = std::ranges::count(shared_state().searched_pipes, status.st_ino) != 0;
  return is_searched ? OutputRoute::to_command : OutputRoute::to_other_process;
}

bool has_unread_output(int descriptor) {
  int unread = 0;
  pollfd reader_gone{.fd = descriptor, .events = 0, .revents = 0};
  return ::ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0 &&  // NOLINT(*-vararg)
         route_of(descriptor) == OutputRoute::to_command && ::poll(&reader_gone, 1, 0) <= 0;
}

}  // namespace

bool is_output_searched() noexcept { return shared_state().searched_pipes.front() != 0; }

std::int64_t begin_cost() noexcept {
  const std::int64_t now = clock_ns();
  if (!is_output_searched()) return now;
  while (shared_state().searched_until_ns < now &&
         (has_unread_output(STDOUT_FILENO) || has_unread_output(STDERR_FILENO)))
    ::usleep(20);
  return clock_ns();
}

void note_launch_for_gate() noexcept {
  SharedState& shared = shared_state();
  if (!shared.has_gate) return;
  const std::int64_t now = begin_cost();
  std::int64_t latest = shared.last_launch_ns;
  while (latest < now && !shared.last_launch_ns.compare_exchange_weak(latest, now)) {
  }
}

void note_output_route() noexcept {
  if (!is_output_searched()) return;
  if (route_of(STDOUT_FILENO) == OutputRoute::to_other_process ||
      route_of(STDERR_FILENO) == OutputRoute::to_other_process)
    shared_state().has_relayed_output = true;
}

}  // namespace cukload::attach
