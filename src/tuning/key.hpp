#pragma once

#include <cukload/tuning.hpp>

#include "compile/cache/cache.hpp"

namespace cukload::detail {

/// All that a timing depends on, apart from the variant. It names no folder, and no version of cukload.
struct TuningKey {
  std::vector<Fact> facts{};

  /// 32 hexadecimal digits.
  [[nodiscard]] std::string digest() const;
};

/// Reads the source and its headers. It needs no context, and opens no library of the toolkit.
[[nodiscard]] TuningKey tuning_key(const TuningProblem& problem, const DeviceInfo& gpu, const Compiler& compiler);

/// Each part that differs, in words: "the problem size was 'n=512' and is 'n=1024'", "header tile.h has changed".
[[nodiscard]] std::vector<std::string> key_differences(const TuningKey& stored, const TuningKey& current);

}  // namespace cukload::detail
