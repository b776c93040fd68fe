#pragma once

#include "compile/cache/folder.hpp"
#include "compile/cache/lock_file.hpp"

#include <cstdint>
#include <memory>
#include <tuple>

namespace cukload::detail {

/// What spares a writer from listing the folder. It errs upwards: a file that is replaced counts twice.
struct LedgerCounts {
  std::uint64_t written = 0;             ///< Bytes ever published.
  std::uint64_t written_at_listing = 0;  ///< What `written` was when the last listing began.
  std::uint64_t listed = 0;              ///< Bytes that were left after that listing.
  bool known = false;                    ///< Whether there was one.

  [[nodiscard]] std::uint64_t since_listing() const noexcept { return written - written_at_listing; }
  static auto fields(auto& self) { return std::tie(self.written, self.written_at_listing, self.listed, self.known); }
};

/// The store's `LedgerCounts`, locked for as long as this lives, which should be microseconds. If the lock can't be had
/// soon, it goes on without; the next listing mends what that loses.
class Ledger {
public:
  static constexpr const char* file_name = "ledger";
  static constexpr std::uint64_t file_bytes = 32;

  explicit Ledger(const Folder& store);

  /// Not `known` if the file is new or damaged.
  [[nodiscard]] LedgerCounts read() const;
  /// False if it can't.
  bool write(const LedgerCounts& counts) const;  // NOLINT(*-nodiscard)

private:
  std::unique_ptr<LockFile> lock_;
};

}  // namespace cukload::detail
