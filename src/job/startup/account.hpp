#pragma once

// Where the time of a program's start went.

#include "job/startup/journal_reader.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::job {

/// The phases of `run`, and those that only another program has.
enum class StartupPhase : std::uint8_t {
  before_cuda,
  driver_init,
  context,
  module_load,
  ptx_compile,  ///< A load or a lookup in which the driver compiled PTX.
  resolve,
  first_launch,
  compile,
  link,
  instantiate,
  graph_upload,
  other,    ///< The program's own work, between two of the above.
  running,  ///< The same, once the start is over.
};

[[nodiscard]] std::string_view to_string(StartupPhase phase) noexcept;

/// Times are in milliseconds from the program's start.
struct StartupCost {
  StartupPhase phase = StartupPhase::other;
  double start_ms = 0;
  double ms = 0;
  std::string note{};  ///< The library, kernel or compiler; for `other`, what came next.
  bool is_late = false;
};

struct StartupModule {
  std::string library{};
  std::vector<std::string> targets{};  ///< As in `attach::image_targets`. Empty if nothing read them.
  int gpu = 0;
  bool needs_compile = false;  ///< It has PTX, and no cubin for that GPU.
};

struct StartupKernel {
  std::string name{};
  std::string symbol{};
  std::string module{};
  double load_ms = 0;
  double first_launch_ms = 0;
  std::optional<double> later_launch_ms{};  ///< The median of a few.
  std::uint64_t launches = 0;
  bool is_late = false;
};

struct ProcessAccount {
  std::int32_t pid = 0;
  std::vector<std::string> command{};
  double start_ms = 0;
  double wall_ms = 0;
  bool uses_cuda = false;
  std::string module_loading{};      ///< "lazy" or "eager", if the driver started.
  std::vector<StartupCost> costs{};  ///< In order, without gaps or overlaps, so that they sum to `wall_ms`.
  std::vector<StartupCost> calls{};  ///< The same without the gaps, and each at its full length.
  std::vector<StartupModule> modules{};
  std::vector<StartupKernel> kernels{};
};

/// On the clock of `attach::clock_ns`.
struct ProgramTimes {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::optional<std::int64_t> ready_ns{};
};

/// An account for the first process, and for each other that uses CUDA. A compiler's process counts as a compile of its
/// nearest such ancestor.
[[nodiscard]] std::vector<ProcessAccount> account_for(std::span<const ProcessJournal> processes,
                                                      const ProgramTimes& times);

}  // namespace cukload::job
