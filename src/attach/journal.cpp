#include "attach/journal.hpp"

#include "support/serialise.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <climits>
#include <cstdlib>

namespace cukload::attach {
namespace {

struct JournalState {
  std::string folder;
  SharedState unshared{};
  SharedState* shared = &unshared;
  bool is_capturing = false;
  std::atomic<pid_t> pid = 0;
  std::int64_t began_ns = 0;
};

/// Never destroyed, since other threads may call the driver while the process exits.
JournalState& journal() {
  static auto* const state = new JournalState;
  return *state;
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the program hasn't begun.
  return value != nullptr ? value : "";
}

void append(JournalEntry entry) {
  entry.pid = ::getpid();
  const std::string bytes = detail::pack(detail::pack(entry));
  const int file = ::open(in_folder(journal_file).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);  // NOLINT(*-vararg)
  const bool is_written = file >= 0 && ::write(file, bytes.data(), bytes.size()) == std::ssize(bytes);
  if (file >= 0) ::close(file);
  if (!is_written && entry.kind != EntryKind::exit) journal().shared->has_lost_entries = true;
}

/// No hook sees a fork, but the system knows its time to within a hundredth of a second.
std::int64_t forked_at_ns() {
  constexpr int start_field = 22;
  const std::string status = file_text("/proc/self/stat");
  std::size_t at = status.rfind(')');
  for (int field = 2; field < start_field && at != std::string::npos; ++field) at = status.find(' ', at + 1);
  std::int64_t ticks = 0;
  if (at == std::string::npos) return clock_ns();
  std::from_chars(status.data() + at + 1, status.data() + status.size(), ticks);
  const std::int64_t age_ns = clock_ns(CLOCK_BOOTTIME) - ticks * (1'000'000'000 / ::sysconf(_SC_CLK_TCK));
  return std::max(journal().began_ns, clock_ns() - std::max<std::int64_t>(age_ns, 0));
}

}  // namespace

bool open_journal() {
  JournalState& state = journal();
  state.folder = variable(folder_variable);
  SharedState* const shared = state.folder.empty() ? nullptr : map_shared_state(in_folder(shared_state_file));
  if (shared == nullptr) return false;
  state.shared = shared;
  state.is_capturing = !variable(capture_variable).empty();
  state.pid = ::getpid();
  return true;
}

void close_journal() {
  const std::int64_t now = clock_ns();
  if (journal().pid == ::getpid()) append({.kind = EntryKind::exit, .start_ns = now, .end_ns = now});
}

void announce_process(std::int64_t began_ns) {
  journal().began_ns = began_ns;
  JournalEntry entry{.start_ns = began_ns, .end_ns = began_ns, .name = own_program_file(), .number = ::getppid()};
  const std::string command = file_text("/proc/self/cmdline").substr(0, 4096);
  for (std::size_t at = 0; at < command.size(); at += entry.words.back().size() + 1)
    entry.words.emplace_back(command.c_str() + at);
  append(std::move(entry));
}

void announce_if_forked(std::int64_t latest_ns) {
  if (journal().pid.exchange(::getpid()) != ::getpid()) announce_process(std::min(forked_at_ns(), latest_ns));
}

void write_entry(JournalEntry entry) {
  announce_if_forked(entry.start_ns);
  append(std::move(entry));
}

std::string in_folder(std::string_view name) { return (journal().folder + '/').append(name); }
std::string own_counts_file() { return in_folder(counts_file(::getpid(), journal().began_ns)); }
bool is_capturing() noexcept { return journal().is_capturing; }
SharedState& shared_state() noexcept { return *journal().shared; }

std::string file_text(const std::string& path) {
  std::string text;
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);  // NOLINT(*-vararg)
  if (file < 0) return text;
  std::array<char, 4096> part{};
  // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): a held launch reads /proc under its lock.
  for (ssize_t count = 0; (count = ::read(file, part.data(), part.size())) > 0;)
    text.append(part.data(), static_cast<std::size_t>(count));
  ::close(file);
  return text;
}

std::string link_target(const std::string& link) {
  std::string path(PATH_MAX, '\0');
  path.resize(static_cast<std::size_t>(std::max<ssize_t>(::readlink(link.c_str(), path.data(), path.size()), 0)));
  return path;
}

std::string own_program_file() { return link_target("/proc/self/exe"); }

}  // namespace cukload::attach
