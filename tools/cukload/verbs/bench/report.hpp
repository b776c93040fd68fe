#pragma once

#include "job/bench/measurement.hpp"
#include "output/json.hpp"
#include "output/run_report.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// What `bench` has to say beyond `run`'s report. There is no measurement after a failure or in a dry run.
struct BenchReport {
  const job::Job& job;
  const job::BenchSpec& options;
  const job::Workload& workload;
  const job::ChosenTimer& timer;
  const std::optional<job::Measurement>& measurement;
};

/// The costs before the first launch, and that launch, in two lines each.
void print_cold_costs(const Costs& costs);
void print_bench_report(const BenchReport& report);
void add_bench_report(const BenchReport& report, Json& document);

/// A sentence for each reason to doubt the figures.
[[nodiscard]] std::vector<std::string> timing_warnings(const BenchReport& report);
/// What launching costs beside the kernel, and what would help; nothing if it costs little.
[[nodiscard]] std::optional<std::string> launch_advice(const job::Measurement& measurement);

}  // namespace cukload::cli
