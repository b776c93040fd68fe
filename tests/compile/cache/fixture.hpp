#pragma once

#include "compile/cache/cache.hpp"
#include "compile/cache/folder.hpp"
#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "support/os/file.hpp"

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace cukload::test {

using detail::Cache;
using detail::CacheKey;
using detail::CacheSettings;
using detail::StoredKind;

/// What `found` gives for a miss.
inline constexpr std::string_view miss = "(miss)";
inline constexpr uid_t stranger = 65534;

[[nodiscard]] CacheKey key(std::string_view name);
[[nodiscard]] CacheKey key(int number);
[[nodiscard]] bool accept_any(std::string_view payload);
[[nodiscard]] std::string found(Cache& cache, const CacheKey& wanted);
[[nodiscard]] std::string made(Cache& cache, const CacheKey& wanted, const std::function<std::string()>& make);
/// Makes a side file, and returns its path; empty if the cache refused.
std::filesystem::path add_side_file(Cache& cache, const CacheKey& wanted, std::string_view content);

/// Writes a file in place, keeping its mode.
void overwrite(const std::filesystem::path& path, std::string_view bytes);
[[nodiscard]] unsigned mode_of(const std::filesystem::path& path);
[[nodiscard]] bool is_root();
/// For a child: gives up root, if it has that.
void drop_privileges();
/// Makes `flock` fail in this process, as on a filesystem without locks.
void break_locks();

/// A cache folder, with settings that keep nothing in memory so that every hit is the disk's.
struct Place {
  Scratch scratch;
  CacheSettings settings{.folder = scratch / "cache", .disk_bytes = std::uint64_t{1} << 30U};

  [[nodiscard]] std::filesystem::path store() const { return settings.folder / "cukload-store"; }
  [[nodiscard]] std::filesystem::path file(const CacheKey& wanted, StoredKind kind = StoredKind::entry) const;
  /// Every regular file below the folder, counted without the cache's help.
  [[nodiscard]] detail::FileTally contents() const;
};

/// A forked process that runs `body`. It is killed with its owner.
class Child {
public:
  explicit Child(const std::function<bool()>& body);
  Child(const Child&) = delete;
  Child(Child&&) = delete;
  Child& operator=(const Child&) = delete;
  Child& operator=(Child&&) = delete;
  ~Child() { kill(); }

  /// Waits, and tells whether `body` returned true.
  [[nodiscard]] bool succeeded();
  void suspend() const;
  void kill();

private:
  pid_t id_;
};

/// Tokens that pass between threads, or between a process and its children.
class Signal {
public:
  Signal();

  void send(std::size_t count = 1) const;
  void await(std::size_t count = 1) const;
  /// Takes the tokens that are there, and returns how many.
  [[nodiscard]] int drain() const;

private:
  detail::Descriptor in_;
  detail::Descriptor out_;
};

}  // namespace cukload::test
