#include "compile/cache/lock_file.hpp"

#include "support/hash.hpp"
#include "support/os/wall_clock.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>

#include <cerrno>
#include <ctime>
#include <mutex>
#include <utility>
#include <vector>

namespace cukload::detail {
namespace {

/// The open lock files. A forked child closes them at once, or its copies would hold the locks after their owner died.
struct OpenLocks {
  std::mutex mutex;
  std::vector<Descriptor*> files;
};

/// Never destroyed, since a thread may still be compiling while the process exits.
OpenLocks& open_locks() {
  static auto* const locks = new OpenLocks;
  return *locks;
}

void close_in_forked_children() {
  const auto before = [] { open_locks().mutex.lock(); };
  const auto in_parent = [] { open_locks().mutex.unlock(); };
  const auto in_child = [] {
    for (Descriptor* file : open_locks().files) *file = Descriptor();
    open_locks().mutex.unlock();
  };
  [[maybe_unused]] static const int registered = ::pthread_atfork(before, in_parent, in_child);
}

}  // namespace

LockFile::LockFile(const Folder& folder, std::string name, Use use)
    : folder_(folder), name_(std::move(name)), use_(use) {
  close_in_forked_children();
  // NFS gives an exclusive lock only on a file that is open for writing.
  const int flags = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (use == Use::probe ? 0 : O_CREAT);
  const std::scoped_lock no_fork(open_locks().mutex);
  open_locks().files.push_back(&file_);
  const int number = ::openat(folder.descriptor(), name_.c_str(), flags, folder.file_mode());
  if (number < 0) open_error_ = errno;
  file_ = Descriptor(number);
}

LockFile::~LockFile() {
  if (owned_ && use_ == Use::transient) unlink();
  // A child that is being spawned has a copy of the descriptor until it starts its program.
  if (owned_ && file_) ::flock(file_.get(), LOCK_UN);
  const std::scoped_lock no_fork(open_locks().mutex);
  std::erase(open_locks().files, &file_);
  file_ = Descriptor();
}

LockFile::Outcome LockFile::try_lock() {
  if (!file_) return Outcome::unavailable;
  const bool locked = ::flock(file_.get(), LOCK_EX | LOCK_NB) == 0;
  owned_ = locked || (errno != EWOULDBLOCK && errno != EINTR);
  if (owned_ && !locked) return Outcome::unavailable;
  if (!is_linked()) return Outcome::unlinked;
  return locked ? Outcome::held : Outcome::busy;
}

bool LockFile::is_linked() const noexcept {
  struct stat opened{};
  struct stat named{};
  return file_ && ::fstat(file_.get(), &opened) == 0 &&
         ::fstatat(folder_.descriptor(), name_.c_str(), &named, AT_SYMLINK_NOFOLLOW) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

bool LockFile::unlink() noexcept { return is_linked() && folder_.remove(name_); }

double LockFile::modified() const {
  // Reopening the file makes NFS ask the server, whereas fstat would answer from its cache.
  return to_seconds(folder_.open_file(name_).status.st_mtim);
}

PartFile open_part_file(const Folder& work) {
  // A new file looks like a leftover until it is locked, so another process may remove it first.
  for (int attempt = 0; attempt < 8; ++attempt) {
    PartFile part{.digest = unique_digest()};
    part.lock = std::make_unique<LockFile>(work, stored_name(part.digest, StoredKind::part), LockFile::Use::transient);
    if (!part.lock->file()) work.fail_to_write(part.lock->open_error());
    const LockFile::Outcome outcome = part.lock->try_lock();
    if (outcome == LockFile::Outcome::held || outcome == LockFile::Outcome::unavailable) return part;
    part.lock->unlink();
  }
  work.fail_to_write(EBUSY);
}

void sleep_ms(int milliseconds) noexcept {
  timespec left{.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1'000'000L};
  while (::nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

}  // namespace cukload::detail
