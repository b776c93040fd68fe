#pragma once

#include <cukload/compile.hpp>
#include <cukload/device.hpp>
#include <cukload/export.hpp>
#include <cukload/input.hpp>
#include <cukload/kernel.hpp>
#include <cukload/timing.hpp>
#include <cukload/variant.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cukload {

/// What is tuned. The problem, the compiler, the driver and the GPU together form the key that results are stored
/// under. Fields are only ever appended.
struct TuningProblem {
  Input source;
  std::string kernel{};      ///< Varied names may stand in its template arguments: "matmul<TILE>".
  std::string size{};        ///< Any text that tells this problem size from others: "n=4096".
  CompileOptions options{};  ///< Leave out the varied names, which tuning adds as macros.
  /// Where results are kept. If empty: `CUKLOAD_TUNING_DIR`, then `cukload/tuning` in the XDG data folder.
  std::filesystem::path folder{};
};

/// Shard `index` of `count`, numbered from 0. Each variant belongs to exactly one shard.
struct TuningShard {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// Fields are only ever appended.
struct TuningOptions {
  std::vector<TuningParameter> vary{};
  /// Selects the combinations to try. By default, all are tried.
  std::function<bool(const Variant&)> where{};
  /// Queues one run of a variant on the stream, and doesn't wait.
  std::function<void(const Kernel&, const Variant&, StreamView)> launch{};
  /// Queues what must precede each run, such as clearing the output. This work isn't timed.
  std::function<void(StreamView)> restore{};
  /// Whether the run that has just ended gave the right result. The function may throw `check_failed` to give a reason.
  std::function<bool(const Variant&)> check{};
  /// A variant's cap on registers; 0 keeps the problem's cap.
  std::function<int(const Variant&)> max_registers{};
  /// Called once a result is stored, with how many of this call's variants have been tried. The function may throw to
  /// stop the tuning.
  std::function<void(const VariantResult&, std::size_t done, std::size_t total)> progress{};
  std::size_t max_variants = 0;  ///< Try a sample of this many, over all shards; 0 tries all.
  double max_seconds = 0;        ///< Start no further variant after this long; 0 sets no limit.
  std::uint64_t seed = 0;        ///< Decides the sample.
  TuningShard shard{};
  std::size_t leaders = 5;  ///< How many of the fastest are timed again, in turn.
  bool resume = true;       ///< Skip the variants that already have a result.
  TimingOptions timing{.max_seconds = 0.1, .precision = 0.02, .min_samples = 20};
  TimingOptions leader_timing{};
};

/// A winner, ready to load: `device.load(problem.source, options).kernel(kernel)`. Fields are only ever appended.
struct Tuned {
  Variant variant{};
  std::string kernel{};
  CompileOptions options{};
  Distribution us{};
};

/// Fields are only ever appended.
struct Tuning {
  std::optional<Tuned> winner{};  ///< Nothing if no variant was right.
  /// The best come first and failures last. Includes the results of earlier calls and of other shards.
  std::vector<VariantResult> results{};
  std::size_t untried = 0;  ///< The variants that have no result yet.
};

/// Compiles variants in parallel while checking and timing others, stores each result as it arrives, and returns when
/// all are done. A variant that is wrong, or can't compile or launch, is recorded and skipped. A variant that faults is
/// recorded too, but the context is then lost: `tune` throws `kernel_fault`, and the same call in a new process resumes
/// after that variant.
CUKLOAD_API Tuning tune(const Device& device, const TuningProblem& problem, const TuningOptions& options);

/// The stored winner for exactly this problem, compiler, driver and GPU. Nothing is compiled. If no winner is stored,
/// `why_not` is set to what differs from the nearest problem that was tuned.
[[nodiscard]] CUKLOAD_API std::optional<Tuned> find_tuned(const Device& device, const TuningProblem& problem,
                                                          std::string* why_not = nullptr);

}  // namespace cukload
