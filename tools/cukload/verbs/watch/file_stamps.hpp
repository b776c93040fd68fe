#pragma once

// Notices a save by looking at the files' names again and again. That works however an editor saves, through links,
// and on network and container mounts, where the kernel sends no events.

#include <filesystem>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::cli {

struct FileStamp {
  std::string path{};
  std::string status{};  ///< The inode, size and times. Empty if there is no such file.
  /// A checksum, if the file was written so recently that another write might leave its times as they are.
  std::string content{};

  static auto fields(auto& self) { return std::tie(self.path, self.status, self.content); }
};

using FileStamps = std::vector<FileStamp>;

[[nodiscard]] FileStamp stamp_of(const std::filesystem::path& file);

/// The stamps for `files`. Those in `earlier` are kept. Any other file that was written after `read_at`, in seconds of
/// the wall clock, counts as changed.
[[nodiscard]] FileStamps stamps_for(const std::set<std::filesystem::path>& files, const FileStamps& earlier,
                                    double read_at);

/// Waits up to `seconds` for a file to change, and then until the save is over. Returns the changed files, whose
/// stamps it renews.
[[nodiscard]] std::vector<std::string> wait_for_save(FileStamps& stamps, double seconds);

}  // namespace cukload::cli
