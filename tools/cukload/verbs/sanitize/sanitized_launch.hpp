#pragma once

// The process that compute-sanitizer runs. It has the user's command line, and a folder that it shares with its parent.

#include "options/options.hpp"

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::cli {

/// Names the folder. The files in it hold the packed structs below.
inline constexpr const char* sanitizer_variable = "CUKLOAD_SANITIZER_FOLDER";
inline constexpr const char* sanitizer_request_file = "request";
inline constexpr const char* sanitizer_record_file = "record";

struct SanitizerRequest {
  std::size_t job = 0;  ///< 0 is the checked job, and 1 its first reference.
  bool leaves_outputs_uninitialised = false;
  std::vector<std::string> varied_names{};
  std::vector<std::string> varied_values{};

  static auto fields(auto& self) {
    return std::tie(self.job, self.leaves_outputs_uninitialised, self.varied_names, self.varied_values);
  }
};

/// How far the launch came.
struct SanitizedRecord {
  std::vector<std::uint64_t> addresses{};  ///< One for each buffer.
  bool has_ended = false;
  ErrorCode code = ErrorCode::driver;
  std::string error{};  ///< Empty if every step ran to its end.

  static auto fields(auto& self) { return std::tie(self.addresses, self.has_ended, self.code, self.error); }
};

[[nodiscard]] bool is_under_sanitizer();
/// Launches the job once, with each buffer in an allocation of exactly its size, and reads nothing back.
void launch_under_sanitizer(Options options);

}  // namespace cukload::cli
