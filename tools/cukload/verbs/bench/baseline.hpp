#pragma once

#include "measure/statistics.hpp"
#include "options/bench_options.hpp"
#include "output/json.hpp"
#include "output/saved_result.hpp"

#include <string>
#include <vector>

namespace cukload::cli {

struct BaselineComparison {
  std::string file{};
  double before_us = 0;
  double now_us = 0;
  detail::RunComparison change{};
  bool has_few_samples = false;  ///< If so, the ratio's interval spans the extremes of both runs.
  bool same_source = false;
  std::vector<std::string> differences{};  ///< Of options and environment, each a sentence.
  bool fails = false;                      ///< `--fail-if-slower` was exceeded.
};

[[nodiscard]] BaselineComparison compare_with_baseline(const SavedResult& before, const SavedResult& now,
                                                       const BenchOptions& options);

void print_baseline(const BaselineComparison& comparison);
[[nodiscard]] Json baseline_json(const BaselineComparison& comparison);

/// Warns of each difference, and throws `check_failed` if the kernel is too much slower.
void require_no_regression(const BaselineComparison& comparison, const BenchOptions& options);

}  // namespace cukload::cli
