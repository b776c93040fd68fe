#include "process_end.hpp"

#include "compile/diagnostics.hpp"
#include "output/console.hpp"
#include "output/failure.hpp"
#include "output/json.hpp"
#include "output/protected_files.hpp"
#include "support/os/file.hpp"
#include "support/os/process.hpp"
#include "support/os/watchdog.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>
#include <thread>

namespace cukload::cli {
namespace {

/// The message for one cause of a crash. It is built beforehand, since a signal handler must not allocate.
struct CrashMessage {
  std::string text;
  std::string json;

  [[noreturn]] void print_and_exit() const noexcept {
    static std::atomic_flag is_printed;
    while (is_printed.test_and_set()) ::pause();
    static_cast<void>(detail::write_all(STDERR_FILENO, text));
    static_cast<void>(detail::write_all(STDOUT_FILENO, json));
    std::_Exit(EXIT_FAILURE);
  }
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a signal handler can reach nothing else.
std::array<CrashMessage, NSIG> signal_messages;
CrashMessage memory_message;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void report_signal(int signal) { signal_messages[static_cast<std::size_t>(signal)].print_and_exit(); }

/// An exception got out of a thread or a destructor.
[[noreturn]] void report_termination() noexcept {
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    memory_message.print_and_exit();
  } catch (...) {
    signal_messages[SIGABRT].print_and_exit();
  }
  memory_message.print_and_exit();  // There wasn't even room for the exception.
}

[[noreturn]] void end_on_one_of(const sigset_t& signals) {
  int signal = 0;
  while (::sigwait(&signals, &signal) != 0) continue;
  stop_replacing_outputs();
  detail::Watchdog::clean_up_all();
  end_by_signal(signal);
}

}  // namespace

void end_by_signal(int signal) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  sigset_t just_it;
  ::sigemptyset(&just_it);
  ::sigaddset(&just_it, signal);
  std::signal(signal, SIG_DFL);
  ::pthread_sigmask(SIG_UNBLOCK, &just_it, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);  // A container's first process ignores what it doesn't handle.
}

// NVRTC installs handlers of its own that exit with status 4. A signal that every thread blocks never reaches them.
void handle_interruptions() {
  sigset_t blocked;
  sigset_t awaited;
  ::sigemptyset(&blocked);
  ::sigemptyset(&awaited);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    ::sigaction(signal, nullptr, &inherited);
    ::sigaddset(&blocked, signal);
    if (inherited.sa_handler != SIG_IGN) ::sigaddset(&awaited, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  std::thread(end_on_one_of, awaited).detach();
  std::signal(SIGXFSZ, SIG_IGN);  // So that a file past the limit fails to be written, with a message.
}

void report_crashes(std::string_view input_name, bool as_json) {
  const auto words = [&](ErrorCode code, const std::string& message) {
    return CrashMessage{.text = fmt::format("cukload: error: {}\n", printable(detail::one_line(message))),
                        .json = as_json ? Json::document().set("error", Error(code, message)).compact() + '\n' : ""};
  };
  memory_message = words(ErrorCode::out_of_memory, out_of_memory_message(input_name));
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGXCPU}) {
    signal_messages.at(static_cast<std::size_t>(signal)) =
        words(ErrorCode::compiler_crashed,
              fmt::format("cukload, or a library of NVIDIA's, was ended by {} while working on {}. {}",
                          detail::signal_name(signal), input_name, detail::crash_advice));
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;  // A sanitizer has more to say.
    action.sa_handler = report_signal;
    action.sa_flags = SA_ONSTACK;
    ::sigaction(signal, &action, nullptr);
  }
  static std::array<char, 1U << 16U> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
  if (stack_t present{}; ::sigaltstack(nullptr, &present) == 0 && present.ss_flags == SS_DISABLE)
    ::sigaltstack(&stack, nullptr);
  std::set_terminate(report_termination);
}

}  // namespace cukload::cli
