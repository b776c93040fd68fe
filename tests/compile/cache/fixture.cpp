#include "compile/cache/fixture.hpp"

#include "compile/cache/entry_format.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <stdexcept>
#include <utility>

namespace {

bool locks_broken = false;

void require(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(what);
}

}  // namespace

// The cache is linked into this program, so it calls this in place of the C library's `flock`.
extern "C" int breakable_flock(int descriptor, int operation) noexcept __asm__("flock");
extern "C" int breakable_flock(int descriptor, int operation) noexcept {
  if (!locks_broken) return static_cast<int>(::syscall(SYS_flock, descriptor, operation));
  errno = ENOLCK;
  return -1;
}

namespace cukload::test {

CacheKey key(std::string_view name) { return {.subject = "k.cu", .facts = {{"the source", std::string(name)}}}; }
CacheKey key(int number) { return key(std::to_string(1000 + number)); }
bool accept_any(std::string_view /*payload*/) { return true; }

std::string found(Cache& cache, const CacheKey& wanted) {
  const Cache::Payload payload = cache.find(wanted, accept_any);
  return payload ? *payload : std::string(miss);
}

std::string made(Cache& cache, const CacheKey& wanted, const std::function<std::string()>& make) {
  return *cache.make_once(wanted, accept_any, detail::Stop(), make);
}

std::filesystem::path add_side_file(Cache& cache, const CacheKey& wanted, std::string_view content) {
  auto slot = cache.begin_file(wanted);
  if (!slot) return {};
  overwrite(slot->path(), content);
  return slot->publish().value_or("");
}

void overwrite(const std::filesystem::path& path, std::string_view bytes) {
  // Opening with O_TRUNC would make ext4 flush the file as it is closed.
  const detail::Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
  require(detail::write_all(file.get(), bytes) && ::ftruncate(file.get(), static_cast<off_t>(bytes.size())) == 0,
          "can't write a file");
}

unsigned mode_of(const std::filesystem::path& path) {
  return static_cast<unsigned>(std::filesystem::status(path).permissions()) & 0777U;
}

bool is_root() { return ::geteuid() == 0; }

void drop_privileges() {
  if (is_root()) require(::setgid(stranger) == 0 && ::setuid(stranger) == 0, "can't give up root");
}

void break_locks() { locks_broken = true; }

std::filesystem::path Place::file(const CacheKey& wanted, StoredKind kind) const {
  return store() / (kind < StoredKind::lock ? "" : "work") / detail::stored_name(detail::key_digest(wanted), kind);
}

detail::FileTally Place::contents() const {
  detail::FileTally tally;
  for (const auto& item : std::filesystem::recursive_directory_iterator(settings.folder)) {
    if (!item.is_regular_file()) continue;
    ++tally.files;
    tally.bytes += item.file_size();
  }
  return tally;
}

Child::Child(const std::function<bool()>& body) : id_(::fork()) {
  require(id_ >= 0, "can't fork");
  if (id_ > 0) return;
  // A child whose test has failed doesn't linger.
  ::alarm(120);
  try {
    ::_exit(body() ? 0 : 1);
  } catch (...) {
    ::_exit(2);
  }
}

bool Child::succeeded() {
  int status = -1;
  ::waitpid(std::exchange(id_, 0), &status, 0);
  return status == 0;
}

void Child::suspend() const {
  ::kill(id_, SIGSTOP);
  ::waitpid(id_, nullptr, WUNTRACED);
}

void Child::kill() {
  if (id_ <= 0) return;
  ::kill(id_, SIGKILL);
  ::waitpid(std::exchange(id_, 0), nullptr, 0);
}

Signal::Signal() {
  std::array<int, 2> ends{};
  require(::pipe2(ends.data(), O_CLOEXEC) == 0, "can't make a pipe");
  in_ = detail::Descriptor(ends[0]);
  out_ = detail::Descriptor(ends[1]);
}

void Signal::send(std::size_t count) const {
  require(detail::write_all(out_.get(), std::string(count, '.')), "can't send");
}

void Signal::await(std::size_t count) const {
  for (char token = 0; count > 0; --count) require(::read(in_.get(), &token, 1) == 1, "can't receive");
}

int Signal::drain() const {
  int count = 0;
  require(::ioctl(in_.get(), FIONREAD, &count) == 0, "can't count tokens");
  await(static_cast<std::size_t>(count));
  return count;
}

}  // namespace cukload::test
