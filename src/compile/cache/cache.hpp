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

/// Two keys are the same exactly if their facts are, in order.
struct CacheKey {
  /// What is being built, such as a file's name without its folder. It only groups entries, so that a
  /// miss can be compared with the entry that it most resembles.
  std::string subject{};
  std::vector<Fact> facts{};
};

struct CacheSettings {
  std::filesystem::path folder{};             ///< If empty, from the environment.
  std::optional<std::uint64_t> disk_bytes{};  ///< If not given, from the environment.
  std::size_t memory_bytes = 0;
  bool shared = false;  ///< Other users may read and write the entries, as far as the umask lets them.

  int stall_ms = 5'000;             ///< A lock whose owner shows no life for this long is taken from it.
  int longest_wait_ms = 1'800'000;  ///< How long to wait for an owner that does.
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
  FileTally leftovers{};  ///< What killed writers left behind, and `Cache::prune` takes.
};

/// The sole right to make one side file. Dropping it removes whatever was not published.
/// It must not outlive its `Cache`.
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
  /// Moves the file to where `Cache::find_file` finds it, counts it against the bound, and returns that path.
  /// Nothing if no file was written, it exceeds the bound, or the disk fails.
  std::optional<std::filesystem::path> publish();

private:
  std::unique_ptr<State> state_;
};

/// Bytes by key, in memory and on disk, both bounded. Any thread may use it, and any number of processes
/// may share its folder. Trouble with the disk is never an error: it makes a miss, and one warning.
class Cache {
public:
  using Payload = std::shared_ptr<const std::string>;
  /// Whether a stored payload is of use. One that isn't is a miss, and is replaced.
  using Accept = std::function<bool(std::string_view payload)>;

  /// Touches no file. Throws `bad_option` if `CUKLOAD_CACHE_SIZE` makes no sense.
  explicit Cache(const CacheSettings& settings);
  Cache(const Cache&) = delete;
  Cache(Cache&&) = delete;
  Cache& operator=(const Cache&) = delete;
  Cache& operator=(Cache&&) = delete;
  ~Cache();

  /// Null on a miss. It never waits for a writer.
  [[nodiscard]] Payload find(const CacheKey& key, const Accept& accept);
  void store(const CacheKey& key, std::string payload);

  /// For after a miss. Waits while another thread or process is making the entry, and returns that if it
  /// appears; otherwise calls `make`, and stores and returns its result. Nothing is stored if it throws.
  /// The wait is bounded, and ends by throwing if `stop` is requested.
  [[nodiscard]] Payload make_once(const CacheKey& key, const Accept& accept, const Stop& stop,
                                  const std::function<std::string()>& make);

  /// "header level.h changed", "nothing is stored for k.cu", "its entry is damaged". It lists the folder.
  [[nodiscard]] std::string why_missed(const CacheKey& key);

  /// A side file is one that another program reads by its path. All of its content is checked here.
  /// It may be pruned at any moment.
  [[nodiscard]] std::optional<std::filesystem::path> find_file(const CacheKey& key);
  /// Never waits. Nothing if another thread or process is making the file, or the disk can't be written.
  [[nodiscard]] std::optional<SideFileWriter> begin_file(const CacheKey& key);
  void drop_file(const CacheKey& key);

  /// The bound on the folder; 0 if the disk is turned off.
  [[nodiscard]] std::uint64_t disk_bytes() const noexcept;
  /// Lists the folder, and changes nothing.
  [[nodiscard]] CacheUsage usage();
  /// Removes leftovers, then the least recently used until the folder is within its bound. Returns what went.
  FileTally prune();
  /// Removes leftovers, and every entry and side file, from memory too. Returns what went from the disk.
  FileTally clear();

  /// The first trouble with the disk, once.
  [[nodiscard]] std::optional<std::string> take_warning();

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cukload::detail
