#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// What only `tune` takes.
struct TuneOptions {
  std::size_t budget = 0;  ///< 0 tries every variant.
  std::optional<double> max_seconds{};
  std::optional<std::string> shard{};
  std::vector<std::filesystem::path> merges{};
  bool fresh = false;
};

}  // namespace cukload::cli
