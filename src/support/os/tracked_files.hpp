#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// Files that were read or looked for, with enough of their state to tell later whether any has changed.
///
/// A file whose inode, size and times are as they were is taken to be unchanged. Otherwise its content decides, so a
/// copy of the same file, as in another container, is unchanged too.
class TrackedFiles {
public:
  /// The content of `folder / name`, or nothing if that is no readable file. Either answer is tracked.
  std::optional<std::string> read(const std::filesystem::path& folder, std::string_view name);
  /// Whether there is such a file. Only that is tracked, and not its content.
  bool look(const std::filesystem::path& folder, std::string_view name);
  void add(const TrackedFiles& other);

  /// Makes whatever was looked for in `before[i]` stand for the same name in `now[i]`.
  void move_folders(std::span<const std::string> before, std::span<const std::string> now);

  [[nodiscard]] bool empty() const noexcept { return files_.empty(); }
  [[nodiscard]] bool unchanged() const;
  /// When the last of the files that `read` found was written, in seconds of the wall clock.
  [[nodiscard]] double last_change() const noexcept { return last_change_; }
  /// A digest of the files' names and contents.
  [[nodiscard]] std::string digest() const;

  static auto fields(auto& self) { return std::tie(self.folders_, self.files_); }

private:
  struct TrackedFile {
    std::uint32_t folder = 0;
    std::string name{};
    std::uint64_t stamp = 0;
    std::uint64_t content = 0;  ///< Its checksum. For an absent file, the stamp of its folder.

    static auto fields(auto& self) { return std::tie(self.folder, self.name, self.stamp, self.content); }
  };

  [[nodiscard]] std::uint32_t folder_index(const std::string& folder);

  std::vector<std::string> folders_;
  std::vector<TrackedFile> files_;
  double last_change_ = 0;
};

}  // namespace cukload::detail
