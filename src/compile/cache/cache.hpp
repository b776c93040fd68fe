#pragma once

#include "support/stop.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// One thing that a result depends on.
struct Fact {
  std::string label{};  ///< As a person would name it: "the options", "header level.h".
  std::string value{};  ///< Short text or a digest.

  static auto fields(auto& self) { return std::tie(self.label, self.value); }
  friend bool operator==(const Fact&, const Fact&) = default;
};

/// Two keys are equal if they have the same facts in the same order.
struct CacheKey {
  /// What is being built, such as a file's name without its folder. The subject is used only to explain a miss, by
  /// finding the most similar entry.
  std::string subject{};
  std::vector<Fact> facts{};
};

struct CacheSettings {
  std::filesystem::path folder{};             ///< If empty, from the environment.
  std::optional<std::uint64_t> disk_bytes{};  ///< If not given, from the environment.
  std::size_t memory_bytes = 0;
  bool shared = false;  ///< Other users may read and write the entries, as far as the umask lets them.

  int stall_ms = 5'000;             ///< A lock is taken over if its owner gives no heartbeat for this long.
  int longest_wait_ms = 1'800'000;  ///< The longest wait for an owner that still has a heartbeat.
  int refresh_ms = 60'000;          ///< How often hits in memory mark the entry on disk as used.
};

struct FileTally {
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;

  friend bool operator==(const FileTally&, const FileTally&) = default;
};

struct CacheUsage {
  std::filesystem::path folder{};  ///< Empty if the environment names none.
  std::uint64_t bound = 0;         ///< 0 if the disk is turned off.
  FileTally entries{};
  FileTally side_files{};
  FileTally leftovers{};  ///< Files that killed writers left behind. `Cache::prune` removes them.
};

/// The exclusive right to write one side file. The destructor removes the file unless it was published. A writer must
/// not outlive its `Cache`.
class SideFileWriter {
public:
  struct State;
  explicit SideFileWriter(std::unique_ptr<State> state) noexcept;
  SideFileWriter(SideFileWriter&& other) noexcept;
  SideFileWriter& operator=(SideFileWriter&& other) noexcept;
  SideFileWriter(const SideFileWriter&) = delete;
  SideFileWriter& operator=(const SideFileWriter&) = delete;
  ~SideFileWriter();

  /// Where to write the file: an absolute path, at which nothing exists yet.
  [[nodiscard]] const std::filesystem::path& path() const noexcept;
  /// Moves the file into the cache, where it counts against the size limit, and returns its new path. Returns nothing
  /// if no file was written, the file exceeds the limit, or the disk fails.
  std::optional<std::filesystem::path> publish();

private:
  std::unique_ptr<State> state_;
};

/// A size-limited store of bytes by key, in memory and on disk. It is thread-safe, and any number of processes may
/// share its folder. A disk error never throws: it causes a miss, and one warning.
class Cache {
public:
  using Payload = std::shared_ptr<const std::string>;
  /// Whether a stored payload is usable. A rejected payload counts as a miss, and is replaced.
  using Accept = std::function<bool(std::string_view payload)>;

  /// Touches no file. Throws `bad_option` if `CUKLOAD_CACHE_SIZE` makes no sense.
  explicit Cache(const CacheSettings& settings);
  Cache(const Cache&) = delete;
  Cache(Cache&&) = delete;
  Cache& operator=(const Cache&) = delete;
  Cache& operator=(Cache&&) = delete;
  ~Cache();

  /// Null on a miss. Never waits for a writer.
  [[nodiscard]] Payload find(const CacheKey& key, const Accept& accept);
  void store(const CacheKey& key, std::string payload);

  /// Call this after a miss. If another thread or process is making the entry, waits for it and returns its result.
  /// Otherwise calls `make`, and stores and returns the payload. Nothing is stored if `make` throws. The wait is
  /// limited, and throws if `stop` is requested.
  [[nodiscard]] Payload make_once(const CacheKey& key, const Accept& accept, const Stop& stop,
                                  const std::function<std::string()>& make);

  /// A reason such as "header level.h changed" or "its entry is damaged". This lists the whole cache folder.
  [[nodiscard]] std::string why_missed(const CacheKey& key);

  /// Finds a side file, which is a file that another program reads by its path, and verifies its whole content. The
  /// file may be pruned at any moment.
  [[nodiscard]] std::optional<std::filesystem::path> find_file(const CacheKey& key);
  /// Never waits. Nothing if another thread or process is making the file, or the disk can't be written.
  [[nodiscard]] std::optional<SideFileWriter> begin_file(const CacheKey& key);
  void drop_file(const CacheKey& key);

  /// The size limit of the folder, or 0 if the disk cache is turned off.
  [[nodiscard]] std::uint64_t disk_bytes() const noexcept;
  /// Lists the folder, and changes nothing.
  [[nodiscard]] CacheUsage usage();
  /// Removes leftovers, then the least recently used files until the folder is within its limit. Counts the files
  /// removed.
  FileTally prune();
  /// Empties the cache, in memory and on disk. Counts the files removed from the disk.
  FileTally clear();

  /// The first disk error. Only the first call after that error returns it.
  [[nodiscard]] std::optional<std::string> take_warning();

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cukload::detail
