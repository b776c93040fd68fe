#pragma once

// The file that `--save-result` writes and `--baseline` reads.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cukload::cli {

using ResultFacts = std::map<std::string, std::string>;

struct SavedResult {
  std::string source_sha256{};
  ResultFacts options{};      ///< What was built and launched, and how it was timed.
  ResultFacts environment{};  ///< Versions, and the GPU.
  std::vector<double> samples_us{};
};

[[nodiscard]] std::string result_text(const SavedResult& result);

/// Throws `io` if it can't be read, and `bad_option` if it is no result that can be compared with.
[[nodiscard]] SavedResult read_result(const std::filesystem::path& file);

}  // namespace cukload::cli
