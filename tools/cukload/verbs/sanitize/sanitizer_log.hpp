#pragma once

// compute-sanitizer's log, read as text.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

/// A place in a kernel. Without line information, the line is 0.
struct LoggedPlace {
  std::string function{};
  std::string file{};
  std::uint32_t line = 0;
  std::string access{};  ///< In a race, "write" or "read".

  friend bool operator==(const LoggedPlace&, const LoggedPlace&) = default;
};

/// One report of the sanitizer's, which is about one thread or one pair of instructions.
struct LoggedError {
  std::string heading{};  ///< "Invalid __global__ read of size 4 bytes".
  /// For a race, each access. Otherwise the instruction, and then its callers.
  std::vector<LoggedPlace> places{};
  std::string thread{};  ///< "thread (31,0,0) in block (0,0,0)".
  std::optional<std::uint64_t> address{};
  bool is_misaligned = false;
  bool is_race = false;
};

struct SanitizerLog {
  std::vector<LoggedError> errors{};
  std::vector<std::string> complaints{};  ///< What the sanitizer said about itself, such as "Device not supported".
  std::optional<std::uint64_t> count{};   ///< The errors or hazards in the summary, if the log has one.
};

[[nodiscard]] SanitizerLog read_sanitizer_log(std::string_view text);

}  // namespace cukload::cli
