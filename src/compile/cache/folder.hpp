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

/// Each file of the cache, the ledger apart, is named by 64 hexadecimal digits and the ending of its kind.
enum class StoredKind {
  entry,
  side_record,  ///< An entry that says how to recognise the `side_data` of the same digits.
  side_data,
  lock,   ///< Locked while its entry is being made.
  claim,  ///< Locked while its side file is being made.
  part,   ///< An entry being written, locked by its writer.
  draft,  ///< A side file being written, for as long as the `part` of the same digits is locked.
};

[[nodiscard]] std::string stored_name(std::string_view digest, StoredKind kind);

struct StoredFile {
  std::string digest{};
  StoredKind kind = StoredKind::entry;
  std::uint64_t bytes = 0;
  double modified = 0;  ///< As `wall_seconds` counts.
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

/// One of the cache's own folders, held open so that the folder that was checked is the one that is used.
/// Opening one throws `io` if that fails or, unless the cache is shared, if another user could write to it.
class Folder {
public:
  /// The folder of entries and side files. Nothing if it doesn't exist.
  [[nodiscard]] static std::optional<Folder> open_store(const DiskSettings& settings);
  [[nodiscard]] static Folder create_store(const DiskSettings& settings);
  /// The store's folder of locks and unfinished files, which is apart so that listing it costs little.
  [[nodiscard]] std::optional<Folder> open_work() const;
  [[nodiscard]] Folder create_work() const;

  [[nodiscard]] int descriptor() const noexcept { return descriptor_.get(); }
  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  [[nodiscard]] mode_t file_mode() const noexcept { return shared_ ? 0666 : 0600; }

  /// Follows no link, and never blocks on a pipe.
  [[nodiscard]] OpenedFile open_file(const std::string& name) const;
  /// The regular files whose names are the cache's.
  [[nodiscard]] std::vector<StoredFile> list() const;
  /// Whether the path will go on leading here: no folder above lets strangers rename what it holds.
  [[nodiscard]] bool has_stable_path() const;

  /// Frees a name that anything but a regular file has taken.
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
