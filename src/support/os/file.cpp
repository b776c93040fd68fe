#include "support/os/file.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <utility>

namespace cukload::detail {
namespace {

[[noreturn]] void fail_io(std::string_view action, std::string_view name, int error_number) {
  fail(ErrorCode::io, "can't {} {}: {}", action, name, system_message(error_number));
}

[[noreturn]] void fail_too_large(std::string_view name, std::size_t limit) {
  fail(ErrorCode::limit_exceeded, "can't read {}: it is larger than the limit of {}", name, byte_size(limit));
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  const Descriptor old(std::exchange(number_, std::exchange(other.number_, -1)));
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::string system_message(int error_number) { return std::generic_category().message(error_number); }

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail_io("read", path.native(), errno);
  return read_all(file.get(), path.native(), limit);
}

std::string read_all(int descriptor, std::string_view name, std::size_t limit) {
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) fail_io("read", name, errno);
  const auto expected = S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0;
  if (expected > limit) fail_too_large(name, limit);

  // The spare byte lets the final read see the end of the file without growing the string.
  std::string bytes(expected + 1, '\0');
  std::size_t filled = 0;
  while (true) {
    // The last resize includes the byte past the limit. Adding that byte by itself would double the string's memory.
    const std::size_t doubled = std::max<std::size_t>(2 * filled, 4096);
    if (filled == bytes.size()) bytes.resize(doubled < limit ? doubled : limit + 1);
    // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): it takes a failed try_lock for a held lock.
    const ssize_t got = ::read(descriptor, bytes.data() + filled, bytes.size() - filled);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail_io("read", name, errno);
    if (got > 0) filled += static_cast<std::size_t>(got);
    if (filled > limit) fail_too_large(name, limit);
  }
  bytes.resize(filled);
  return bytes;
}

Descriptor memory_file(std::string_view content) {
  Descriptor file(::memfd_create("cukload", MFD_CLOEXEC));
  if (!file || !write_all(file.get(), content) || ::lseek(file.get(), 0, SEEK_SET) != 0) {
    fail_io("make", "a file in memory", errno);
  }
  return file;
}

std::string read_from_start(const Descriptor& file, std::string_view name) {
  if (::lseek(file.get(), 0, SEEK_SET) != 0) fail_io("read", name, errno);
  return read_all(file.get(), name);
}

bool write_all(int descriptor, std::string_view bytes) noexcept {
  while (!bytes.empty()) {
    const ssize_t wrote = ::write(descriptor, bytes.data(), bytes.size());
    if (wrote < 0 && errno != EINTR) return false;
    if (wrote > 0) bytes.remove_prefix(static_cast<std::size_t>(wrote));
  }
  return true;
}

void write_file(const std::filesystem::path& path, std::string_view bytes, unsigned mode) {
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    const Descriptor stream(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream.get(), bytes)) fail_io("write", path.native(), errno);
    return;
  }

  std::error_code unresolved;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, unresolved);
  replace_file(unresolved ? path : target, bytes, mode);
}

void replace_file(const std::filesystem::path& path, std::string_view bytes, unsigned mode) {
  struct stat existing{};
  const bool exists = ::lstat(path.c_str(), &existing) == 0 && S_ISREG(existing.st_mode);
  std::random_device random;
  const auto temporary = path.parent_path() / fmt::format(".cukload-{:08x}{:08x}.tmp", random(), random());
  const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file) fail_io("write", path.native(), errno);
  if (exists) ::fchmod(file.get(), existing.st_mode & 0777);
  if (!write_all(file.get(), bytes) || std::rename(temporary.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    ::unlink(temporary.c_str());
    fail_io("write", path.native(), cause);
  }
}

bool is_temporary_file(const std::filesystem::path& path) {
  return path.filename().native().starts_with(".cukload-") && path.extension() == ".tmp";
}

std::string file_stamp(const std::filesystem::path& file) {
  // Whole seconds only, because container layers drop the fraction.
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 ? fmt::format("{} {};", status.st_size, status.st_mtime) : ";";
}

bool make_folders(const std::filesystem::path& path, mode_t mode) {
  const auto made = [&] { return ::mkdir(path.c_str(), mode) == 0 || errno == EEXIST; };
  return made() || (errno == ENOENT && path.has_relative_path() && make_folders(path.parent_path(), mode) && made());
}

}  // namespace cukload::detail
