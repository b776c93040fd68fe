#include "support/os/tracked_files.hpp"

#include <cukload/error.hpp>

#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/os/wall_clock.hpp"
#include "support/serialise.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <unordered_map>

namespace cukload::detail {
namespace {

// Reserved stamps. Every other stamp is a checksum of a file's status.
constexpr std::uint64_t absent = 0;
constexpr std::uint64_t not_a_file = 1;
constexpr std::uint64_t any_file = 2;
constexpr std::uint64_t too_recent = 3;

/// Some filesystems keep times to two seconds, so a second write that soon may leave the stamp as it was.
constexpr double coarsest_clock_seconds = 2;

struct FileStatus {
  std::uint64_t stamp = absent;
  double changed_at = 0;
};

FileStatus status_from(const struct stat& status) {
  const std::array<std::int64_t, 6> facts{static_cast<std::int64_t>(status.st_ino),
                                          status.st_size,
                                          status.st_mtim.tv_sec,
                                          status.st_mtim.tv_nsec,
                                          status.st_ctim.tv_sec,
                                          status.st_ctim.tv_nsec};
  return {.stamp = checksum({reinterpret_cast<const char*>(facts.data()), sizeof facts}),
          .changed_at = to_seconds(status.st_ctim)};
}

FileStatus status_of(const std::string& path, mode_t wanted = S_IFREG) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return (status.st_mode & S_IFMT) == wanted ? status_from(status) : FileStatus{.stamp = not_a_file};
}

std::uint64_t stamp_to_store(const FileStatus& status) {
  return wall_seconds() - status.changed_at < coarsest_clock_seconds ? too_recent : status.stamp;
}

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1) + '.'; }

/// The stamp of an absent file's folder. While that stamp is unchanged, the file is still absent. A dangling link gets
/// `too_recent`, because its target can appear without changing the folder.
std::uint64_t stamp_of_parent(const std::string& path) {
  const std::uint64_t stamp = stamp_to_store(status_of(parent_of(path), S_IFDIR));
  struct stat link{};
  return ::lstat(path.c_str(), &link) == 0 || stamp < too_recent ? too_recent : stamp;
}

std::optional<std::string> content_of(const std::string& path) {
  try {
    return read_file(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::uint64_t checksum_of(const std::optional<std::string>& content) { return content ? checksum(*content) : 0; }

/// The checksum of a file whose stamp isn't the stored one, as for a copy. The process remembers it, so that each later
/// check needn't read the file again.
std::uint64_t current_checksum(const std::string& path, const FileStatus& status) {
  constexpr std::size_t most_remembered = 100'000;
  struct Checksums {
    std::mutex mutex;
    std::unordered_map<std::uint64_t, std::uint64_t> by_stamp;
  };
  static auto* const known = new Checksums;  // Never destroyed, because a static object's destructor may compile.

  const bool is_trusted = stamp_to_store(status) != too_recent;
  const std::uint64_t key = status.stamp ^ checksum(path);
  // The lock is never waited for, since a forked child may have inherited it locked.
  if (const std::unique_lock lock(known->mutex, std::try_to_lock); lock && known->by_stamp.contains(key))
    return known->by_stamp[key];
  const std::uint64_t sum = checksum_of(content_of(path));
  if (const std::unique_lock lock(known->mutex, std::try_to_lock); lock && is_trusted) {
    if (known->by_stamp.size() == most_remembered) known->by_stamp.clear();
    known->by_stamp[key] = sum;
  }
  return sum;
}

std::string path_of(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  return std::string(folder).append("/").append(name);
}

/// Shortens `name` to its first missing folder, so that one entry covers every header that was looked for below that
/// folder.
std::string_view first_missing_part(std::string_view folder, std::string_view name) {
  for (auto slash = name.find('/', 1); slash != std::string_view::npos; slash = name.find('/', slash + 1)) {
    if (::access(path_of(folder, name.substr(0, slash)).c_str(), F_OK) != 0) return name.substr(0, slash);
  }
  return name;
}

}  // namespace

std::optional<std::uint64_t> trusted_stamp(const struct stat& status) {
  const std::uint64_t stamp = stamp_to_store(status_from(status));
  return stamp == too_recent ? std::nullopt : std::optional(stamp);
}

std::uint32_t TrackedFiles::folder_index(const std::string& folder) {
  const auto number = static_cast<std::size_t>(std::ranges::find(folders_, folder) - folders_.begin());
  if (number == folders_.size()) folders_.push_back(folder);
  return static_cast<std::uint32_t>(number);
}

bool TrackedFiles::look(const std::filesystem::path& folder, std::string_view name) {
  const std::uint64_t stamp = std::min(status_of(path_of(folder.native(), name)).stamp, any_file);
  TrackedFile file{.folder = folder_index(folder), .name = std::string(name), .stamp = stamp};
  if (stamp == absent) {
    file.name = first_missing_part(folder.native(), name);
    file.content = stamp_of_parent(path_of(folder.native(), file.name));
  }
  files_.push_back(std::move(file));
  return stamp == any_file;
}

std::optional<std::string> TrackedFiles::read(const std::filesystem::path& folder, std::string_view name) {
  if (!look(folder, name)) return std::nullopt;
  const std::string path = path_of(folder.native(), name);
  const FileStatus status = status_of(path);
  TrackedFile& file = files_.back();
  file.stamp = stamp_to_store(status);
  std::optional<std::string> content = content_of(path);
  file.content = checksum_of(content);
  last_change_ = std::max(last_change_, status.changed_at);
  return content;
}

void TrackedFiles::add(const TrackedFiles& other) {
  for (TrackedFile file : other.files_) {
    file.folder = folder_index(other.folders_.at(file.folder));
    files_.push_back(std::move(file));
  }
  const auto all_of = [](const TrackedFile& file) { return TrackedFile::fields(file); };
  std::ranges::sort(files_, {}, all_of);
  files_.erase(std::ranges::unique(files_, {}, all_of).begin(), files_.end());
  last_change_ = std::max(last_change_, other.last_change_);
}

void TrackedFiles::move_folders(std::span<const std::string> before, std::span<const std::string> now) {
  for (std::string& folder : folders_) {
    const auto number = static_cast<std::size_t>(std::ranges::find(before, folder) - before.begin());
    if (!folder.empty() && number < before.size() && number < now.size()) folder = now[number];
  }
}

bool TrackedFiles::unchanged() const {
  std::unordered_map<std::string, std::uint64_t> parents;
  return std::ranges::all_of(files_, [&](const TrackedFile& file) {
    if (file.folder >= folders_.size()) return false;
    const std::string path = path_of(folders_[file.folder], file.name);
    if (file.stamp == absent) {
      const auto [parent, is_new] = parents.try_emplace(parent_of(path));
      if (is_new) parent->second = status_of(parent->first, S_IFDIR).stamp;
      if (parent->second == file.content) return true;
    }
    const FileStatus status = status_of(path);
    if (status.stamp == file.stamp) return true;
    if (std::min(status.stamp, file.stamp) < any_file) return false;
    return file.stamp == any_file || current_checksum(path, status) == file.content;
  });
}

std::string TrackedFiles::digest() const {
  std::string facts;
  for (const TrackedFile& file : files_) {
    pack_into(facts, file.name);
    pack_into(facts, file.stamp == absent ? 0 : file.content);
  }
  return sha256(facts);
}

}  // namespace cukload::detail
