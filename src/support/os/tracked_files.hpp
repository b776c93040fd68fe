#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// A checksum of a file's inode, size and times, which changes with any write. Nothing if the file changed so recently
/// that another write might leave its times as they are.
[[nodiscard]] std::optional<std::uint64_t> trusted_stamp(const struct stat& status);

/// Records the files that were read or looked for, so that a later call can tell whether any has changed.
///
/// A file with the same inode, size and times is unchanged. Otherwise its content is compared, so an identical copy, as
/// in another container, counts as unchanged too.
class TrackedFiles {
public:
  /// Reads `folder / name`, and tracks its content. If the file is absent or unreadable, tracks that fact and returns
  /// nothing.
  std::optional<std::string> read(const std::filesystem::path& folder, std::string_view name);
  /// Returns whether the file exists, and tracks only its existence.
  bool look(const std::filesystem::path& folder, std::string_view name);
  void add(const TrackedFiles& other);

  /// Moves the tracked files of each folder `before[i]` to the folder `now[i]`.
  void move_folders(std::span<const std::string> before, std::span<const std::string> now);

  [[nodiscard]] bool empty() const noexcept { return files_.empty(); }
  [[nodiscard]] bool unchanged() const;
  /// The latest change to any file that `read` found, in seconds of the wall clock.
  [[nodiscard]] double last_change() const noexcept { return last_change_; }
  /// A digest of the files' names and contents.
  [[nodiscard]] std::string digest() const;

  static auto fields(auto& self) { return std::tie(self.folders_, self.files_); }

private:
  struct TrackedFile {
    std::uint32_t folder = 0;
    std::string name{};
    std::uint64_t stamp = 0;
    std::uint64_t content = 0;  ///< The file's checksum. For an absent file, its folder's stamp.

    static auto fields(auto& self) { return std::tie(self.folder, self.name, self.stamp, self.content); }
  };

  [[nodiscard]] std::uint32_t folder_index(const std::string& folder);

  std::vector<std::string> folders_;
  std::vector<TrackedFile> files_;
  double last_change_ = 0;
};

}  // namespace cukload::detail
