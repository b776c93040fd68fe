#pragma once

#include "compile/cache/folder.hpp"
#include "support/os/file.hpp"

#include <memory>
#include <string>

namespace cukload::detail {

/// A file that one thread or process at a time can lock. The kernel releases the lock when its owner dies, and no
/// forked or spawned child inherits the lock. The folder must outlive this object.
class LockFile {
public:
  enum class Use {
    transient,   ///< Created if necessary, and removed when its owner releases the lock.
    persistent,  ///< Created if necessary, and never removed.
    probe,       ///< Neither created nor removed.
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
  /// Removes the name if it still leads to this file. Returns whether the name was removed.
  bool unlink() noexcept;
  /// When the file was last written or touched, on the clock of `wall_seconds`.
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

/// A new, empty `.part` file. It is locked, so that pruning doesn't mistake it for a leftover.
struct PartFile {
  std::string digest{};
  std::unique_ptr<LockFile> lock{};
};

/// Throws `io` if the file can't be created.
[[nodiscard]] PartFile open_part_file(const Folder& work);

void sleep_ms(int milliseconds) noexcept;

}  // namespace cukload::detail
