#include "compile/cache/folder.hpp"

#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/os/wall_clock.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <memory>
#include <system_error>
#include <utility>

namespace cukload::detail {
namespace {

// The folder that the user names may be their home or /tmp, so everything lies one level down.
constexpr const char* store_name = "cukload-store";
constexpr const char* work_name = "work";

constexpr std::size_t digest_length = 64;
/// In the order of `StoredKind`.
constexpr std::array<std::string_view, 7> endings{".entry", ".side", ".data", ".lock", ".claim", ".part", ".draft"};

std::optional<StoredKind> kind_of(std::string_view name) {
  if (name.find_first_not_of("0123456789abcdef") != digest_length) return std::nullopt;
  const auto* const ending = std::ranges::find(endings, name.substr(digest_length));
  if (ending == endings.end()) return std::nullopt;
  return static_cast<StoredKind>(ending - endings.begin());
}

bool has_trusted_owner(const struct stat& status) { return status.st_uid == 0 || status.st_uid == ::geteuid(); }
bool others_may_write(const struct stat& status) { return (status.st_mode & (S_IWGRP | S_IWOTH)) != 0; }

[[noreturn]] void fail_folder(std::string_view action, const std::filesystem::path& path, int error_number) {
  fail(ErrorCode::io, "can't {} the cache folder {}: {}. Set CUKLOAD_CACHE_DIR to a writable folder with room", action,
       path.native(), system_message(error_number));
}

void check_private(const Descriptor& folder, const std::filesystem::path& path) {
  struct stat status{};
  if (::fstat(folder.get(), &status) != 0) fail_folder("read", path, errno);
  if (!has_trusted_owner(status)) {
    fail(ErrorCode::io,
         "won't use the cache folder {}: it belongs to another user ({}), who could plant code in it. "
         "Set CUKLOAD_CACHE_DIR to a folder of your own, or choose a shared cache",
         path.native(), status.st_uid);
  }
  if (others_may_write(status)) {
    fail(ErrorCode::io,
         "won't use the cache folder {}: its mode, {:o}, lets other users plant code in it. "
         "Run chmod -R go-w on it, or choose a shared cache",
         path.native(), status.st_mode & 07777U);
  }
}

mode_t folder_mode(bool shared) { return shared ? 0777 : 0700; }

}  // namespace

std::string stored_name(std::string_view digest, StoredKind kind) {
  return std::string(digest).append(endings.at(static_cast<std::size_t>(kind)));
}

void touch(const Descriptor& file) noexcept {
  // The kernel's timestamp advances only every few milliseconds. Only the file's owner may set a more precise time.
  const timespec now = wall_time();
  const std::array times{now, now};
  if (::futimens(file.get(), times.data()) != 0 && errno == EPERM) ::futimens(file.get(), nullptr);
}

bool within_file_size_limit(std::uint64_t bytes) noexcept {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

Folder::Folder(Descriptor descriptor, std::filesystem::path path, bool shared)
    : descriptor_(std::move(descriptor)), path_(std::move(path)), shared_(shared) {}

std::optional<Folder> Folder::open(int parent, const char* name, const std::filesystem::path& path, bool shared) {
  Descriptor folder(::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!folder && errno == ENOENT) return std::nullopt;
  if (!folder) fail_folder("open", path, errno);
  if (!shared) check_private(folder, path);
  return Folder(std::move(folder), path, shared);
}

std::optional<Folder> Folder::open_store(const DiskSettings& settings) {
  if (settings.folder.empty()) return std::nullopt;
  const std::filesystem::path path = settings.folder / store_name;
  return open(AT_FDCWD, path.c_str(), path, settings.shared);
}

Folder Folder::create_store(const DiskSettings& settings) {
  if (settings.folder.empty()) {
    fail(ErrorCode::io, "the cache has no folder, since HOME is not set. Set CUKLOAD_CACHE_DIR to a writable folder");
  }
  if (auto store = open_store(settings)) return std::move(*store);
  if (!make_folders(settings.folder / store_name, folder_mode(settings.shared)))
    fail_folder("make", settings.folder / store_name, errno);
  if (auto store = open_store(settings)) return std::move(*store);
  fail_folder("make", settings.folder, ENOENT);
}

std::optional<Folder> Folder::open_work() const { return open(descriptor(), work_name, path_ / work_name, shared_); }

Folder Folder::create_work() const {
  if (::mkdirat(descriptor(), work_name, folder_mode(shared_)) != 0 && errno != EEXIST) fail_to_write(errno);
  if (auto work = open_work()) return std::move(*work);
  fail_to_write(ENOENT);
}

OpenedFile Folder::open_file(const std::string& name) const {
  using enum OpenedFile::State;
  constexpr int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  OpenedFile file{.state = open, .descriptor = Descriptor(::openat(descriptor(), name.c_str(), flags))};
  if (!file.descriptor || ::fstat(file.descriptor.get(), &file.status) != 0) {
    if (errno == ENOENT) return {.state = absent};
    return {.state = errno == ELOOP || errno == ENXIO ? not_a_file : unreadable};
  }
  if (!S_ISREG(file.status.st_mode)) return {.state = not_a_file};
  if (!shared_ && (!has_trusted_owner(file.status) || others_may_write(file.status))) return {.state = untrusted};
  return file;
}

std::vector<StoredFile> Folder::list() const {
  const int number = ::openat(descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (number < 0) fail_folder("list", path_, errno);
  const auto close_listing = [](DIR* opened) { ::closedir(opened); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(::fdopendir(number));
  if (!listing) {
    const Descriptor unused(number);
    fail_folder("list", path_, errno);
  }

  std::vector<StoredFile> files;
  while (const dirent* item = ::readdir(listing.get())) {  // NOLINT(concurrency-mt-unsafe): the stream is ours alone.
    const auto kind = kind_of(item->d_name);
    struct stat status{};
    if (!kind || ::fstatat(number, item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (!S_ISREG(status.st_mode)) continue;
    const StoredFile file{.digest = std::string(item->d_name, digest_length),
                          .kind = *kind,
                          .bytes = static_cast<std::uint64_t>(status.st_size),
                          .modified = to_seconds(status.st_mtim)};
    files.push_back(file);
  }
  return files;
}

bool Folder::has_stable_path() const {
  if (shared_) return true;
  // Check the parents of both paths: the given path passes through any symlinks, and the real path through their
  // targets.
  std::error_code error;
  for (std::filesystem::path above : {path_, std::filesystem::canonical(path_, error)}) {
    while (above.has_relative_path()) {
      above = above.parent_path();
      struct stat status{};
      if (::stat(above.c_str(), &status) != 0) return false;
      if ((status.st_mode & S_IWOTH) != 0 && (status.st_mode & S_ISVTX) == 0) return false;
    }
  }
  return !error;
}

void Folder::free_name(const std::string& name) const {
  struct stat status{};
  if (::fstatat(descriptor(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISREG(status.st_mode)) return;
  if (::unlinkat(descriptor(), name.c_str(), S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0) == 0) return;
  if (errno != ENOTEMPTY && errno != EEXIST) return;
  // The cache didn't write the contents of this folder, so it moves the folder aside and deletes nothing.
  const std::string aside = fmt::format("{}.moved-{:.8}", name, unique_digest());
  ::renameat(descriptor(), name.c_str(), descriptor(), aside.c_str());
}

void Folder::move_from(const Folder& source, const std::string& source_name, const std::string& name) const {
  free_name(name);
  if (::renameat(source.descriptor(), source_name.c_str(), descriptor(), name.c_str()) != 0) fail_to_write(errno);
}

bool Folder::remove(const std::string& name) const noexcept { return ::unlinkat(descriptor(), name.c_str(), 0) == 0; }

void Folder::fail_to_write(int error_number) const { fail_folder("write to", path_, error_number); }

}  // namespace cukload::detail
