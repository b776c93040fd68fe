#include "compile/cache/ledger.hpp"

#include "compile/cache/entry_format.hpp"
#include "support/hash.hpp"
#include "support/serialise.hpp"

#include <unistd.h>

namespace cukload::detail {
namespace {

constexpr int longest_wait_ms = 250;
constexpr std::uint8_t ledger_version = 1;

/// The version and the counts, then as much of their checksum as fills the file.
std::string encode(const LedgerCounts& counts) {
  std::string bytes = pack(ledger_version);
  pack_into(bytes, counts);
  return (bytes + sha256(bytes)).substr(0, Ledger::file_bytes);
}

}  // namespace

Ledger::Ledger(const Folder& store) {
  store.free_name(file_name);
  lock_ = std::make_unique<LockFile>(store, file_name, LockFile::Use::persistent);
  for (int waited_ms = 0; lock_->try_lock() == LockFile::Outcome::busy; ++waited_ms) {
    if (waited_ms == longest_wait_ms) {
      // The lock's owner must be stopped, and would delay every writer. Starting a new ledger costs only one listing.
      if (lock_->unlink()) lock_ = std::make_unique<LockFile>(store, file_name, LockFile::Use::persistent);
      return;
    }
    sleep_ms(1);
  }
}

LedgerCounts Ledger::read() const {
  const std::string bytes = read_at(lock_->file(), 0, file_bytes).value_or("");
  std::string_view rest = bytes;
  std::uint8_t version = 0;
  LedgerCounts counts;
  const bool is_valid = unpack_from(rest, version) && unpack_from(rest, counts) && encode(counts) == bytes;
  return is_valid ? counts : LedgerCounts{};
}

bool Ledger::write(const LedgerCounts& counts) const {
  const std::string bytes = encode(counts);
  return within_file_size_limit(file_bytes) &&
         ::pwrite(lock_->file().get(), bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(file_bytes);
}

}  // namespace cukload::detail
