#pragma once

#include "source/source_text.hpp"

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace cukload::detail {

/// Reads the user's headers for many compiles, and scans each version of a header only once. Thread-safe.
class HeaderFiles {
public:
  enum class Reading : std::uint8_t {
    current,  ///< Each call gives the file as it is now.
    once,     ///< A path keeps the text that it had at the first call, or stays absent.
  };

  /// A file's device and inode.
  using Identity = std::pair<dev_t, ino_t>;

  struct HeaderFile {
    SharedSourceText content{};
    Identity identity{};
  };

  explicit HeaderFiles(Reading reading = Reading::current) noexcept : reading_(reading) {}

  /// Nothing unless the path is a regular file. A file that is unreadable, or isn't text, becomes an `#error`, which
  /// matters only if the preprocessor gets to it. Throws `limit_exceeded` for a file over `max_bytes`.
  [[nodiscard]] std::optional<HeaderFile> find(const std::string& path, std::size_t max_bytes);

  /// The scanned text of a header in memory. Only the latest text of each name is remembered.
  [[nodiscard]] SharedSourceText scanned(const std::string& name, std::string_view bytes);

private:
  struct Version {
    SharedSourceText content{};
    std::optional<std::uint64_t> stamp{};  ///< Nothing if the file's status can't vouch for its content.
  };

  [[nodiscard]] std::optional<HeaderFile> find_current(const std::string& path, std::size_t max_bytes);
  [[nodiscard]] SharedSourceText unless_same(const SharedSourceText& known, std::string_view bytes);

  Reading reading_;
  std::mutex mutex_;
  std::size_t bytes_scanned_ = 0;
  std::map<Identity, Version> versions_;
  std::unordered_map<std::string, SharedSourceText> in_memory_;
  std::unordered_map<std::string, std::optional<HeaderFile>> first_seen_;
};

}  // namespace cukload::detail
