#include "support/os/process.hpp"

#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/os/watchdog.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>

namespace cukload::detail {
namespace {

std::vector<std::string> child_environment(const std::vector<std::string>& changes) {
  std::vector<std::string> entries;
  for (char* const* entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + '=';
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    if (change.starts_with(prefix)) entries.push_back(change);
  }
  return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

void add_stream(posix_spawn_file_actions_t& actions, int descriptor, int stream) {
  if (descriptor < 0) {
    ::posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  } else {
    ::posix_spawn_file_actions_adddup2(&actions, descriptor, stream);
  }
}

}  // namespace

pid_t start_process(const Command& command, const Streams& streams, ProcessGroup group) {
  std::vector<std::string> words = command.words;
  std::vector<std::string> variables = child_environment(command.environment);
  const std::vector<char*> argv = c_strings(words);
  const std::vector<char*> envp = c_strings(variables);
  const std::string& program = words.at(0);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  add_stream(actions, streams.in, STDIN_FILENO);
  add_stream(actions, streams.out, STDOUT_FILENO);
  add_stream(actions, streams.err, STDERR_FILENO);
  ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!command.folder.empty()) ::posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  const int grouping = group == ProcessGroup::own ? POSIX_SPAWN_SETPGROUP : 0;
  ::posix_spawnattr_setflags(&attributes,
                             static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | grouping));

  pid_t child = 0;
  const int refused = ::posix_spawnp(&child, program.c_str(), &actions, &attributes, argv.data(), envp.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (refused != 0) fail(ErrorCode::unavailable, "can't run {}: {}", program, system_message(refused));
  return child;
}

ProcessResult run_process(const Command& command) {
  // Unlike a pipe, a file never fills up, so nobody has to read while the child runs.
  const Descriptor in = memory_file(command.input);
  const Descriptor out = memory_file();
  const Descriptor err = memory_file();
  std::optional<Watchdog> watchdog;
  if (command.ends_with_caller) watchdog.emplace();
  const pid_t child = start_process(command, {.in = in.get(), .out = out.get(), .err = err.get()},
                                    watchdog ? ProcessGroup::own : ProcessGroup::callers);
  if (watchdog) watchdog->watch(child);

  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail(ErrorCode::io, "can't wait for {}: {}", command.words.front(), system_message(errno));
  }
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_from_start(out, "a program's output"),
          .err = read_from_start(err, "a program's errors"),
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

std::string signal_name(int signal) {
  const char* const name = ::sigabbrev_np(signal);
  return name == nullptr ? fmt::format("signal {}", signal) : fmt::format("SIG{} ({})", name, ::sigdescr_np(signal));
}

}  // namespace cukload::detail
