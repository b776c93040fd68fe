#include "compile/cache/side_files.hpp"

#include "compile/cache/disk_store.hpp"
#include "compile/cache/entry_format.hpp"
#include "compile/cache/lock_file.hpp"
#include "compile/cache/pruning.hpp"
#include "support/hash.hpp"
#include "support/os/threads.hpp"
#include "support/os/tracked_files.hpp"
#include "support/serialise.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <set>
#include <utility>

namespace cukload::detail {
namespace {

/// A digest of the whole file, computed on several threads: a precompiled header can exceed 100 MB, and is checked
/// before each use.
std::string content_digest(const OpenedFile& file) {
  constexpr std::uint64_t block_bytes = std::uint64_t{1} << 18U;
  constexpr unsigned most_threads = 8;
  const auto size = static_cast<std::uint64_t>(file.status.st_size);
  std::vector<std::uint64_t> sums((size + block_bytes - 1) / block_bytes);
  std::atomic<std::size_t> next = 0;
  const auto sum_blocks = [&] {
    for (std::size_t block = next++; block < sums.size(); block = next++) {
      const std::uint64_t start = block * block_bytes;
      sums[block] = checksum(read_at(file.descriptor, start, std::min(block_bytes, size - start)).value_or(""));
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>({most_threads, usable_cores(), sums.size()}))
    helpers.push_back(std::async(sum_blocks));
  sum_blocks();
  for (std::future<void>& helper : helpers) helper.get();
  return pack(size) + sha256(pack(sums));
}

/// Whether the file has this digest. The process reads it again only after its inode, size or times have changed.
bool has_digest(const OpenedFile& file, const std::string& digest) {
  constexpr std::size_t most_remembered = 1024;
  struct VerifiedFiles {
    std::mutex mutex;
    std::set<std::pair<std::uint64_t, std::string>> stamps;
  };
  static auto* const verified =
      new VerifiedFiles;  // Never destroyed, because a static object's destructor may compile.

  const std::optional<std::uint64_t> stamp = trusted_stamp(file.status);
  // The lock is never waited for, since a forked child may have inherited it locked.
  if (const std::unique_lock lock(verified->mutex, std::try_to_lock);
      lock && stamp && verified->stamps.contains({*stamp, digest}))
    return true;
  if (content_digest(file) != digest) return false;
  if (const std::unique_lock lock(verified->mutex, std::try_to_lock); lock && stamp) {
    if (verified->stamps.size() == most_remembered) verified->stamps.clear();
    verified->stamps.emplace(*stamp, digest);
  }
  return true;
}

}  // namespace

struct SideFileWriter::State {
  State(const DiskSettings& disk, DiskErrors& disk_errors, CacheKey file_key)
      : settings(disk), errors(disk_errors), key(std::move(file_key)), writer(disk) {}
  State(const State&) = delete;
  State(State&&) = delete;
  State& operator=(const State&) = delete;
  State& operator=(State&&) = delete;
  ~State() { release(); }

  /// False if another thread or process is already writing this file.
  bool begin() {
    remove_leftovers(writer.work());
    auto outcome = LockFile::Outcome::unlinked;
    for (int attempt = 0; attempt < 3 && outcome == LockFile::Outcome::unlinked; ++attempt) {
      claim = std::make_unique<LockFile>(writer.work(), stored_name(key_digest(key), StoredKind::claim),
                                         LockFile::Use::transient);
      outcome = claim->try_lock();
    }
    if (outcome == LockFile::Outcome::busy || outcome == LockFile::Outcome::unlinked) return false;
    part = open_part_file(writer.work());
    draft_name = stored_name(part.digest, StoredKind::draft);
    draft_path = writer.work().path() / draft_name;
    return true;
  }

  std::optional<std::filesystem::path> publish() {
    const Folder& work = writer.work();
    struct stat status{};
    if (::fstatat(work.descriptor(), draft_name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    if (!settings.shared && ::fchmodat(work.descriptor(), draft_name.c_str(), work.file_mode(), 0) != 0)
      return std::nullopt;
    const OpenedFile file = work.open_file(draft_name);
    if (file.state != OpenedFile::State::open) return std::nullopt;

    const std::string record = content_digest(file);
    const auto bytes = static_cast<std::uint64_t>(file.status.st_size);
    if (bytes + entry_prefix(key, record).size() + record.size() > usable_bytes(settings)) return std::nullopt;
    // Write the record first, so that a kill in between leaves only the small file behind.
    const std::string name = stored_name(key_digest(key), StoredKind::side_data);
    writer.write_entry(key, StoredKind::side_record, record);
    writer.publish(draft_name, name, bytes);
    writer.prune_if_needed();
    return writer.store().path() / name;
  }

  void release() noexcept {
    // A forked child has closed the part file, and must not remove its parent's draft.
    if (part.lock && part.lock->file()) writer.work().remove(draft_name);
    part.lock.reset();
    claim.reset();
  }

  const DiskSettings& settings;
  DiskErrors& errors;
  CacheKey key;
  StoreWriter writer;
  std::unique_ptr<LockFile> claim;
  PartFile part;
  std::string draft_name;
  std::filesystem::path draft_path;
};

SideFileWriter::SideFileWriter(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
SideFileWriter::SideFileWriter(SideFileWriter&& other) noexcept = default;
SideFileWriter& SideFileWriter::operator=(SideFileWriter&& other) noexcept = default;
SideFileWriter::~SideFileWriter() = default;

const std::filesystem::path& SideFileWriter::path() const noexcept { return state_->draft_path; }

std::optional<std::filesystem::path> SideFileWriter::publish() {
  auto published = state_->errors.attempt([&] { return state_->publish(); });
  state_->release();
  return published;
}

std::optional<std::filesystem::path> find_side_file(const DiskSettings& settings, const CacheKey& key) {
  const auto store = Folder::open_store(settings);
  if (!store) return std::nullopt;
  const auto record = load_entry(*store, settings, key, StoredKind::side_record);
  if (!record || !store->has_stable_path()) return std::nullopt;
  const std::string name = stored_name(key_digest(key), StoredKind::side_data);
  const OpenedFile file = store->open_file(name);
  if (file.state != OpenedFile::State::open || !has_digest(file, record->payload)) return std::nullopt;
  touch(record->file);
  return store->path() / name;
}

std::optional<SideFileWriter> begin_side_file(const DiskSettings& settings, DiskErrors& errors, const CacheKey& key) {
  auto state = std::make_unique<SideFileWriter::State>(settings, errors, key);
  if (!state->writer.store().has_stable_path() || !state->begin()) return std::nullopt;
  return SideFileWriter(std::move(state));
}

void drop_side_file(const DiskSettings& settings, const CacheKey& key) {
  const auto store = Folder::open_store(settings);
  if (!store) return;
  const std::string digest = key_digest(key);
  store->remove(stored_name(digest, StoredKind::side_data));
  store->remove(stored_name(digest, StoredKind::side_record));
}

}  // namespace cukload::detail
