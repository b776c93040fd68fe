#pragma once

#include "compile/cache/disk_settings.hpp"
#include "support/os/file.hpp"

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Every file in the cache except the ledger is named by a digest of 64 hexadecimal digits and the ending of its kind.
enum class StoredKind {
  entry,
  side_record,  ///< An entry that holds the checksum of the `side_data` with the same digest.
  side_data,
  lock,   ///< Locked while its entry is being made.
  claim,  ///< Locked while its side file is being made.
  part,   ///< An entry being written, locked by its writer.
  draft,  ///< A side file being written. It is in use while the `part` with the same digest is locked.
};

[[nodiscard]] std::string stored_name(std::string_view digest, StoredKind kind);

struct StoredFile {
  std::string digest{};
  StoredKind kind = StoredKind::entry;
  std::uint64_t bytes = 0;
  double modified = 0;  ///< On the clock of `wall_seconds`.
};

/// Marks a file as used just now, if it can be written.
void touch(const Descriptor& file) noexcept;
/// Whether a file may grow this large. A write past `ulimit -f` would end the process with SIGXFSZ.
[[nodiscard]] bool within_file_size_limit(std::uint64_t bytes) noexcept;

struct OpenedFile {
  enum class State { open, absent, unreadable, not_a_file, untrusted };

  State state = State::absent;
  Descriptor descriptor{};
  struct stat status{};
};

/// One of the cache's folders. It is held open, so it can't be swapped between being checked and being used. Opening
/// throws `io` on failure, and also if the cache isn't shared and another user could write to the folder.
class Folder {
public:
  /// The folder of entries and side files. Nothing if it doesn't exist.
  [[nodiscard]] static std::optional<Folder> open_store(const DiskSettings& settings);
  [[nodiscard]] static Folder create_store(const DiskSettings& settings);
  /// The subfolder for locks and unfinished files. It is separate so that listing it is cheap.
  [[nodiscard]] std::optional<Folder> open_work() const;
  [[nodiscard]] Folder create_work() const;

  [[nodiscard]] int descriptor() const noexcept { return descriptor_.get(); }
  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  [[nodiscard]] mode_t file_mode() const noexcept { return shared_ ? 0666 : 0600; }

  /// Follows no link, and never blocks on a pipe.
  [[nodiscard]] OpenedFile open_file(const std::string& name) const;
  /// The regular files whose names have the cache's form.
  [[nodiscard]] std::vector<StoredFile> list() const;
  /// Whether the path is safe to hand to another program: no parent folder lets other users rename its contents.
  [[nodiscard]] bool has_stable_path() const;

  /// Removes or renames whatever has this name, unless it is a regular file.
  void free_name(const std::string& name) const;
  /// Renames a file of `source` to `name` here. Throws `io` if it can't.
  void move_from(const Folder& source, const std::string& source_name, const std::string& name) const;
  /// False, with `errno` set, if it removed nothing.
  bool remove(const std::string& name) const noexcept;  // NOLINT(*-nodiscard)

  [[noreturn]] void fail_to_write(int error_number) const;

private:
  Folder(Descriptor descriptor, std::filesystem::path path, bool shared);
  [[nodiscard]] static std::optional<Folder> open(int parent, const char* name, const std::filesystem::path& path,
                                                  bool shared);

  Descriptor descriptor_;
  std::filesystem::path path_;
  bool shared_;
};

}  // namespace cukload::detail
