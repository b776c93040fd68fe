#pragma once

#include "compile/cache/folder.hpp"
#include "support/os/file.hpp"

#include <memory>
#include <string>

namespace cukload::detail {

/// A file that one owner at a time can lock, be it a thread or a process. The kernel frees the lock when the
/// owner dies, and no child inherits it, whether forked or spawned. The folder must outlive it.
class LockFile {
public:
  enum class Use {
    transient,   ///< Made if need be, and removed by the owner as it lets go.
    persistent,  ///< Made if need be, and kept.
    probe,       ///< Never made, and kept.
  };
  enum class Outcome {
    held,
    busy,
    unlinked,     ///< The name no longer leads to this file, so its lock means nothing.
    unavailable,  ///< The file can't be opened, or the filesystem has no locks.
  };

  LockFile(const Folder& folder, std::string name, Use use);
  LockFile(const LockFile&) = delete;
  LockFile(LockFile&&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  LockFile& operator=(LockFile&&) = delete;
  ~LockFile();

  /// Never waits.
  [[nodiscard]] Outcome try_lock();
  /// Removes the name, if it still leads to this file. Returns whether it did.
  bool unlink() noexcept;
  /// When the file was last written or touched, as `wall_seconds` counts.
  [[nodiscard]] double modified() const;

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// Closed if opening failed, and in a forked child.
  [[nodiscard]] const Descriptor& file() const noexcept { return file_; }
  /// The `errno` of a failure to open.
  [[nodiscard]] int open_error() const noexcept { return open_error_; }

private:
  [[nodiscard]] bool is_linked() const noexcept;

  const Folder& folder_;
  std::string name_;
  Use use_;
  Descriptor file_;
  int open_error_ = 0;
  bool owned_ = false;
};

/// A new, empty file of the kind `part`, locked so that no one takes it for a leftover.
struct PartFile {
  std::string digest{};
  std::unique_ptr<LockFile> lock{};
};

/// Throws `io` if it can't.
[[nodiscard]] PartFile open_part_file(const Folder& work);

void sleep_ms(int milliseconds) noexcept;

}  // namespace cukload::detail
