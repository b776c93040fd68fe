#pragma once

// The text of a file of tuning results. docs/tuning.md describes it.

#include "tuning/key.hpp"

namespace cukload::detail {

inline constexpr std::uint64_t tuning_format = 1;

struct TuningRecord {
  std::string sweep{};
  std::uint64_t time = 0;                 ///< Microseconds since 1970. Of two records, the later stands.
  std::optional<VariantResult> result{};  ///< Empty in the record that concludes a sweep.
};

struct TuningFile {
  std::uint64_t format = 0;  ///< 0 for any other kind of file. A newer format is not read further.
  TuningKey key{};           ///< Has no facts if the key's line is damaged.
  std::vector<TuningRecord> records{};
};

[[nodiscard]] std::string tuning_header(const TuningKey& key);
[[nodiscard]] std::string tuning_line(const TuningRecord& record);

/// A line that is torn or damaged is skipped.
[[nodiscard]] TuningFile parse_tuning_file(std::string_view bytes);

}  // namespace cukload::detail
