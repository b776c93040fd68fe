#include "verbs/attach/attached_program.hpp"

#include "attach/shared_state.hpp"
#include "compile/workers/worker_program.hpp"
#include "support/fail.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"
#include "verbs/attach/program_keeper.hpp"
#include "verbs/attach/ready_watch.hpp"

#include <gnu/libc-version.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>

namespace cukload::cli {
namespace {

using detail::fail;
using Variables = std::map<std::string, std::string>;

/// A private folder, in which the program's processes leave what they saw.
class AttachFolder {
public:
  AttachFolder() {
    std::string path = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "cukload-attach-XXXXXX";
    if (::mkdtemp(path.data()) == nullptr)
      fail(ErrorCode::io, "can't make {}: {}", path, detail::system_message(errno));
    path_ = path;
  }
  AttachFolder(const AttachFolder&) = delete;
  AttachFolder(AttachFolder&&) = delete;
  AttachFolder& operator=(const AttachFolder&) = delete;
  AttachFolder& operator=(AttachFolder&&) = delete;
  ~AttachFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

private:
  std::filesystem::path path_;
};

std::vector<char*> null_ended(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Unlike `start_process`, this leaves the program every descriptor, and every signal that is ignored.
pid_t start_program(std::vector<std::string> words, const Variables& variables, int out, int err,
                    const sigset_t& mask) {
  std::vector<std::string> environment;
  for (const auto& [name, value] : variables) environment.push_back(fmt::format("{}={}", name, value));
  for (char* const* each = environ; *each != nullptr; ++each) {
    if (!variables.contains(std::string(*each, std::strcspn(*each, "=")))) environment.emplace_back(*each);
  }
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawnattr_init(&attributes);
  if (out != STDOUT_FILENO) ::posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  if (err != STDERR_FILENO) ::posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
  ::posix_spawnattr_setsigmask(&attributes, &mask);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, words.front().c_str(), &actions, &attributes, null_ended(words).data(),
                                   null_ended(environment).data());
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) fail(ErrorCode::io, "can't run {}: {}", words.front(), detail::system_message(error));
  return pid;
}

bool is_same_file(int first, int second) {
  struct stat one{};
  struct stat other{};
  return ::fstat(first, &one) == 0 && ::fstat(second, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

detail::Descriptor listen_at(const std::string& path) {
  detail::Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  if (path.size() >= sizeof address.sun_path)
    fail(ErrorCode::io, "{} is too long for a socket; set TMPDIR to a shorter path", path);
  path.copy(static_cast<char*>(address.sun_path), path.size());
  if (socket.get() < 0 || ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0)
    fail(ErrorCode::io, "can't listen at {}: {}", path, detail::system_message(errno));
  return socket;
}

Variables attach_variables(const std::filesystem::path& folder, bool searches_output, bool captures) {
  const std::string library = find_attach_library();
  if (detail::contains(library, ":"))
    fail(ErrorCode::unavailable, "the loader can't take {}, which has a colon", library);
  const std::optional<std::string> auditors = detail::environment("LD_AUDIT");
  // With an auditor, the loader reserves no room for the thread-local variables of libraries such as jemalloc.
  const std::optional<std::string> tunables = detail::environment("GLIBC_TUNABLES");
  Variables variables{{"GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=16384" + (tunables ? ':' + *tunables : "")},
                      {"LD_AUDIT", auditors ? *auditors + ':' + library : library},
                      {attach::folder_variable, folder},
                      {attach::capture_variable, captures ? "1" : ""}};
  if (searches_output) variables.emplace("PYTHONUNBUFFERED", "1");
  return variables;
}

attach::SharedState& make_shared_state(const std::filesystem::path& file) {
  detail::write_file(file, std::string(sizeof(attach::SharedState), '\0'));
  attach::SharedState* const state = attach::map_shared_state(file);
  if (state == nullptr) fail(ErrorCode::io, "can't map {}: {}", file.string(), detail::system_message(errno));
  return *state;
}

/// Passes the program's output on and takes its offers, until it has ended.
void serve_program(const ProgramKeeper& keeper, const detail::Descriptor& listener,
                   const std::function<void(detail::Channel)>& on_offer, std::deque<ReadyWatch>& watches,
                   std::optional<std::int64_t>& ready_ns, attach::SharedState& shared) {
  for (bool is_over = false; !is_over;) {
    std::vector<pollfd> waited;
    for (const int descriptor : {keeper.descriptor(), listener.get()})
      waited.push_back({.fd = descriptor, .events = POLLIN, .revents = 0});
    for (const ReadyWatch& watch : watches) waited.push_back({.fd = watch.own_end(), .events = POLLIN, .revents = 0});
    ::poll(waited.data(), waited.size(), -1);
    const std::int64_t pass_ns = attach::clock_ns();
    for (ReadyWatch& watch : watches) watch.pass_on(ready_ns);
    shared.searched_until_ns = ready_ns ? attach::search_is_over : pass_ns;
    is_over = waited.front().revents != 0;
    if (detail::Descriptor offer(listener ? ::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC) : -1); offer)
      on_offer(detail::Channel(std::move(offer)));
  }
  // A pipe holds at most 16 reads' worth, unless a process that outlives the program goes on writing.
  for (ReadyWatch& watch : watches) {
    for (int reads = 0; reads < 16 && watch.pass_on(ready_ns);) ++reads;
  }
}

/// Whether a process that launches kernels printed the text into a file.
bool is_logged(const std::string& text, const std::filesystem::path& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (!entry.path().filename().string().starts_with(attach::log_link_prefix)) continue;
    std::ifstream log(entry.path());
    for (std::string line; std::getline(log, line);) {
      if (detail::contains(line, detail::first_line(detail::trim(text)))) return true;
    }
  }
  return false;
}

}  // namespace

std::filesystem::path find_attach_library() {
  std::filesystem::path library = detail::find_worker_program().replace_filename("cukload-attach.so");
  if (std::error_code ignored; library.is_absolute() && std::filesystem::exists(library, ignored)) return library;
  fail(ErrorCode::unavailable, "cukload-attach.so isn't beside cukload-worker; install cukload again");
}

AttachedRun run_attached(const Options& options, const std::function<void(detail::Channel)>& on_offer) {
  const ProgramOptions& program = options.program;
  ProgramKeeper keeper;
  const AttachFolder own_folder;
  const std::filesystem::path& folder = own_folder.path();
  detail::write_file(folder / attach::journal_file, "");
  attach::SharedState& shared = make_shared_state(folder / attach::shared_state_file);
  const detail::Descriptor listener = on_offer ? listen_at(folder / attach::socket_file) : detail::Descriptor();
  const int out = options.json ? STDERR_FILENO : STDOUT_FILENO;
  std::deque<ReadyWatch> watches;
  if (program.ready_text) {
    watches.emplace_back(*program.ready_text, out);
    // One pipe keeps the two streams in order.
    if (!is_same_file(out, STDERR_FILENO)) watches.emplace_back(*program.ready_text, STDERR_FILENO);
    shared.searched_pipes[0] = watches[0].as_seen_at(STDOUT_FILENO);
    if (watches.size() > 1) shared.searched_pipes[1] = watches[1].as_seen_at(STDERR_FILENO);
    shared.has_gate = !program.fail_on.empty();
  }

  const Variables variables = attach_variables(folder, !watches.empty(), on_offer != nullptr);
  AttachedRun run{.times = {.start_ns = attach::clock_ns()}};
  const pid_t pid =
      start_program(program.command, variables, watches.empty() ? out : watches[0].program_end(),
                    watches.empty() ? STDERR_FILENO : watches.back().program_end(), keeper.earlier_mask());
  keeper.keep(pid);
  for (ReadyWatch& watch : watches) watch.close_program_end();
  serve_program(keeper, listener, on_offer, watches, run.times.ready_ns, shared);
  const ProgramEnd end = keeper.finish();
  run.ending = end.ending;
  run.times.end_ns = end.time_ns;
  run.has_survivors = end.has_survivors;
  run.has_lost_calls = shared.has_lost_entries;
  if (program.ready_text && run.times.ready_ns) {
    run.has_relayed_text = shared.has_piped_output || is_logged(*program.ready_text, folder);
    run.is_idle_after_text = shared.has_gate && shared.last_launch_ns < *run.times.ready_ns;
  }
  for (const ReadyWatch& watch : watches) run.output_error = std::max(run.output_error, watch.write_error());
  if (program.ready_seconds) {
    const auto given = run.times.start_ns + static_cast<std::int64_t>(*program.ready_seconds * 1e9);
    if (given < run.times.ready_ns.value_or(run.times.end_ns)) run.times.ready_ns = given;
  }
  run.processes = job::account_for(job::read_journal(folder), run.times);
  return run;
}

std::vector<std::string> blind_spots(const AttachedRun& run) {
  std::vector<std::string> sentences;
  if (run.processes.empty()) {
    sentences.emplace_back("Nothing was seen, as with a program that is linked statically or runs as another user.");
  } else if (std::ranges::none_of(run.processes, &job::ProcessAccount::uses_cuda)) {
    sentences.emplace_back(
        "No process was seen to use CUDA. One in a container, or with a cleared environment, can't be seen.");
  }
  if (run.has_lost_calls)
    sentences.push_back(fmt::format("Some calls weren't recorded, because {}.", lost_calls_cause));
  if (run.has_relayed_text) {
    sentences.emplace_back(
        "The text of --ready may have come through a pipe or a log, so a call just after it may not count as late.");
  }
  if (run.has_survivors) sentences.emplace_back("The program left a process running, whose later calls weren't seen.");
  const auto launches_graph = [](const job::ProcessAccount& process) {
    return std::ranges::count(process.kernels, attach::graph_symbol, &job::StartupKernel::symbol) != 0;
  };
  if (std::ranges::any_of(run.processes, launches_graph))
    sentences.emplace_back("A kernel in a graph is counted when it is recorded, and not when the graph is launched.");
  if (::strverscmp(::gnu_get_libc_version(), "2.35") < 0)
    sentences.emplace_back(
        "Before glibc 2.35, calls are missed from a library that links the driver or NVRTC with -z now.");
  return sentences;
}

std::string ending_text(int ending) {
  return WIFSIGNALED(ending) ? "was ended by " + detail::signal_name(WTERMSIG(ending))
                             : fmt::format("exited with status {}", WEXITSTATUS(ending));
}

std::string shortened(const std::string& name) {
  constexpr std::size_t width = 120;
  std::string text = name;
  // Template arguments have most of the scopes, and the names alone tell kernels apart.
  for (std::size_t at = text.find("::", text.find('<')); text.size() > width && at != std::string::npos;
       at = text.find("::", at)) {
    const std::size_t end = at + 2;
    while (at > 0 && detail::is_word(text[at - 1])) --at;
    text.erase(at, end - at);
  }
  return text.size() > width ? fmt::format("{:.{}}...", text, width - 3) : text;
}

}  // namespace cukload::cli
