#include "compile/cache/ledger.hpp"

#include "compile/cache/entry_format.hpp"
#include "support/archive.hpp"
#include "support/hash.hpp"

#include <unistd.h>

namespace cukload::detail {
namespace {

constexpr int longest_wait_ms = 250;
constexpr std::uint8_t ledger_version = 1;

/// The version and the balance, then as much of their checksum as fills the file.
std::string encode(const Balance& balance) {
  std::string bytes = pack(ledger_version);
  pack_into(bytes, balance);
  return (bytes + sha256(bytes)).substr(0, Ledger::file_bytes);
}

}  // namespace

Ledger::Ledger(const Folder& store) {
  store.make_way(file_name);
  lock_ = std::make_unique<LockFile>(store, file_name, LockFile::Use::lasting);
  for (int waited_ms = 0; lock_->try_lock() == LockFile::Outcome::busy; ++waited_ms) {
    if (waited_ms == longest_wait_ms) {
      // Its owner is stopped. A new ledger costs one listing, where this one would delay every writer.
      if (lock_->retire()) lock_ = std::make_unique<LockFile>(store, file_name, LockFile::Use::lasting);
      return;
    }
    sleep_ms(1);
  }
}

Balance Ledger::read() const {
  const std::string bytes = read_at(lock_->file(), 0, file_bytes).value_or("");
  std::string_view rest = bytes;
  std::uint8_t version = 0;
  Balance balance;
  const bool is_sound = unpack_from(rest, version) && unpack_from(rest, balance) && encode(balance) == bytes;
  return is_sound ? balance : Balance{};
}

bool Ledger::write(const Balance& balance) const {
  const std::string bytes = encode(balance);
  return within_file_size_limit(file_bytes) &&
         ::pwrite(lock_->file().get(), bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(file_bytes);
}

}  // namespace cukload::detail
