#include "verbs/attach/program_keeper.hpp"

#include "attach/journal_format.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cukload::cli {

std::mutex& reaping_mutex() {
  static std::mutex mutex;
  return mutex;
}

ProgramKeeper::ProgramKeeper() : is_over_(::eventfd(0, EFD_CLOEXEC)) {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGCHLD})
    ::sigaddset(&signals, signal);
  std::signal(SIGCHLD, SIG_DFL);
  ::pthread_sigmask(SIG_BLOCK, &signals, &earlier_mask_);
  signals_ = detail::Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  // The processes that the program leaves behind become this one's children.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // NOLINT(*-vararg)
}

void ProgramKeeper::pass_signals_on(pid_t program) const {
  // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): `reap` has unlocked, and this read never blocks.
  for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;) {
    // A terminal has sent its signal to the program too.
    const bool is_from_process = signal.ssi_code == SI_USER || signal.ssi_code == SI_QUEUE;
    const auto sender = static_cast<pid_t>(signal.ssi_pid);
    if (is_from_process && sender != program && sender != ::getpid() && end_.time_ns == 0)
      ::kill(program, static_cast<int>(signal.ssi_signo));
  }
}

bool ProgramKeeper::reap(pid_t program) {
  const std::unique_lock may_reap_all(reaping_mutex(), std::try_to_lock);
  int ending = 0;
  pid_t pid = 0;
  while ((pid = ::waitpid(may_reap_all ? -1 : program, &ending, WNOHANG)) > 0) {
    if (pid == program) end_ = {.ending = ending, .time_ns = attach::clock_ns()};
  }
  return pid == 0 || !may_reap_all;
}

void ProgramKeeper::keep(pid_t program) {
  thread_ = std::jthread([this, program] {
    constexpr std::int64_t grace_ns = 1'000'000'000;
    while (reap(program)) {
      end_.has_survivors = end_.time_ns != 0 && attach::clock_ns() > end_.time_ns + grace_ns;
      if (end_.has_survivors) break;
      pollfd waited{.fd = signals_.get(), .events = POLLIN, .revents = 0};
      ::poll(&waited, 1, 50);
      pass_signals_on(program);
    }
    ::eventfd_write(is_over_.get(), 1);
  });
}

ProgramEnd ProgramKeeper::finish() {
  thread_.join();
  return end_;
}

}  // namespace cukload::cli
