#pragma once

#include "compile/cache/cache.hpp"
#include "compile/cache/folder.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The digest in the names of a key's files. It covers the facts, and not the subject.
[[nodiscard]] std::string key_digest(const CacheKey& key);

/// What comes before `payload` in its entry's file: a header, then the key.
[[nodiscard]] std::string entry_prefix(const CacheKey& key, std::string_view payload);

/// Nothing unless the file has `count` bytes at `offset`.
[[nodiscard]] std::optional<std::string> read_at(const Descriptor& file, std::uint64_t offset, std::uint64_t count);

struct StoredEntry {
  enum class State { sound, damaged, other_version, oversized };

  State state = State::damaged;
  CacheKey key{};
  std::string payload{};
};

enum class EntryPart { key, whole };

/// Reads and verifies an entry of at most `limit` bytes.
[[nodiscard]] StoredEntry read_entry(const OpenedFile& file, std::uint64_t limit, EntryPart part);

}  // namespace cukload::detail
