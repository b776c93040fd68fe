#pragma once

#include "compile/cache/folder.hpp"
#include "compile/cache/lock_file.hpp"

#include <cstdint>
#include <memory>
#include <tuple>

namespace cukload::detail {

/// A running count of the store's bytes, so that a writer needn't list the folder. The count can be too high, because a
/// replaced file counts twice.
struct LedgerCounts {
  std::uint64_t written = 0;             ///< Bytes ever published.
  std::uint64_t written_at_listing = 0;  ///< What `written` was when the last listing began.
  std::uint64_t listed = 0;              ///< Bytes that were left after that listing.
  bool known = false;                    ///< Whether there has been a listing.

  [[nodiscard]] std::uint64_t since_listing() const noexcept { return written - written_at_listing; }
  static auto fields(auto& self) { return std::tie(self.written, self.written_at_listing, self.listed, self.known); }
};

/// The file that holds the store's `LedgerCounts`. The file is locked while this object lives, so keep that brief. If
/// the lock stays busy, the ledger is used unlocked, and the next listing corrects any lost count.
class Ledger {
public:
  static constexpr const char* file_name = "ledger";
  static constexpr std::uint64_t file_bytes = 32;

  explicit Ledger(const Folder& store);

  /// Not `known` if the file is new or damaged.
  [[nodiscard]] LedgerCounts read() const;
  /// False if the write fails.
  bool write(const LedgerCounts& counts) const;  // NOLINT(*-nodiscard)

private:
  std::unique_ptr<LockFile> lock_;
};

}  // namespace cukload::detail
