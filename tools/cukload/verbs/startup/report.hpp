#pragma once

#include "output/json.hpp"
#include "verbs/attach/attached_program.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// The driver's folder of compiled PTX, around the run.
struct PtxCache {
  std::filesystem::path folder{};
  bool is_off = false;
  std::uint64_t limit_bytes = 0;
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
};

/// The costs of one phase and note, over the start of every process.
struct SummedCost {
  job::StartupPhase phase = job::StartupPhase::other;
  std::string note{};
  double ms = 0;
  std::size_t count = 0;
};

/// What a saved report is compared by.
struct StartupTotals {
  double start_ms = 0;  ///< Until the start was over.
  double late_ms = 0;
  std::map<std::string, double> phases{};
};

struct StartupReport {
  AttachedRun run{};
  PtxCache ptx_cache{};
  std::optional<StartupTotals> baseline{};

  [[nodiscard]] double wall_ms() const;
  [[nodiscard]] std::optional<double> ready_ms() const;
  /// The largest first.
  [[nodiscard]] std::vector<SummedCost> largest_costs() const;
  /// Each late call, in order within its process.
  [[nodiscard]] std::vector<std::pair<std::int32_t, job::StartupCost>> late_calls() const;
  [[nodiscard]] StartupTotals totals() const;
};

/// Reads the environment, and measures the folder now.
[[nodiscard]] PtxCache find_ptx_cache();
[[nodiscard]] std::uint64_t folder_bytes(const std::filesystem::path& folder);

/// "loading modules from libcublas.so.13".
[[nodiscard]] std::string cost_title(job::StartupPhase phase, const std::string& note);
/// What to do about a cost, in whole sentences.
[[nodiscard]] std::string startup_advice(const SummedCost& cost, const StartupReport& report);

void print_startup(const StartupReport& report, const Options& options);
void add_startup(const StartupReport& report, const Options& options, Json& document);
/// Throws `bad_option` unless the file is a saved report of a known format.
[[nodiscard]] StartupTotals read_startup_totals(const std::filesystem::path& file);
[[nodiscard]] std::string startup_trace(const StartupReport& report);

}  // namespace cukload::cli
