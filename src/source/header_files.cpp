#include "source/header_files.hpp"

#include <cukload/error.hpp>

#include "support/encoding.hpp"
#include "support/os/file.hpp"
#include "support/os/tracked_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <memory>

namespace cukload::detail {
namespace {

/// Once this much text has been scanned, the remembered versions are forgotten.
constexpr std::size_t most_remembered_bytes = std::size_t{128} << 20U;

SharedSourceText unreadable(std::string_view cause) {
  return std::make_shared<const SourceText>(fmt::format("#error this header is unreadable: {}\n", cause));
}

}  // namespace

std::optional<HeaderFiles::HeaderFile> HeaderFiles::find(const std::string& path, std::size_t max_bytes) {
  if (reading_ == Reading::current) return find_current(path, max_bytes);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto seen = first_seen_.find(path); seen != first_seen_.end()) return seen->second;
  }
  const std::optional<HeaderFile> file = find_current(path, max_bytes);
  const std::scoped_lock lock(mutex_);
  return first_seen_.try_emplace(path, file).first->second;
}

std::optional<HeaderFiles::HeaderFile> HeaderFiles::find_current(const std::string& path, std::size_t max_bytes) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  // Opening the file makes a network filesystem ask its server, where `stat` alone may answer from a cache.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const bool is_open = file && ::fstat(file.get(), &status) == 0;
  const Identity identity{status.st_dev, status.st_ino};
  if (!is_open) return HeaderFile{unreadable(system_message(errno)), identity};

  std::unique_lock lock(mutex_);
  const Version known = versions_[identity];
  lock.unlock();
  Version now{.stamp = trusted_stamp(status)};
  if (now.stamp && now.stamp == known.stamp) return HeaderFile{known.content, identity};

  try {
    now.content = unless_same(known.content, read_all(file.get(), path, max_bytes));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::io) throw;
    const std::string_view message = error.what();
    return HeaderFile{unreadable(message.substr(message.rfind(' ', message.rfind(':') + 1) + 1)), identity};
  }
  lock.lock();
  versions_[identity] = now;
  return HeaderFile{now.content, identity};
}

SharedSourceText HeaderFiles::scanned(const std::string& name, std::string_view bytes) {
  std::unique_lock lock(mutex_);
  const SharedSourceText known = in_memory_[name];
  lock.unlock();
  SharedSourceText content = unless_same(known, bytes);
  lock.lock();
  return in_memory_[name] = std::move(content);
}

SharedSourceText HeaderFiles::unless_same(const SharedSourceText& known, std::string_view bytes) {
  if (known && known->text == bytes) return known;
  {
    constexpr std::size_t bookkeeping = 1024;
    const std::scoped_lock lock(mutex_);
    bytes_scanned_ += bytes.size() + bookkeeping;
    if (bytes_scanned_ > most_remembered_bytes) {
      bytes_scanned_ = 0;
      versions_.clear();
      in_memory_.clear();
    }
  }
  return std::make_shared<const SourceText>(is_text(bytes) ? decode_text(bytes) : "#error this header is not text\n");
}

}  // namespace cukload::detail
