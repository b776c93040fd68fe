#pragma once

#include "job/bench/bench_spec.hpp"

#include <filesystem>
#include <optional>

namespace cukload::cli {

/// What only `bench` takes.
struct BenchOptions {
  job::BenchSpec spec{};
  bool transfers = false;
  std::optional<std::filesystem::path> save_result{};
  std::optional<std::filesystem::path> baseline{};
  std::optional<double> fail_if_slower{};  ///< In percent.
  std::optional<std::filesystem::path> html{};
};

}  // namespace cukload::cli
