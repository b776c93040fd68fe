#pragma once

#include <cukload/kernel.hpp>

#include "image/arguments/argument_match.hpp"
#include "image/formats/driver_services.hpp"
#include "runtime/context.hpp"
#include "runtime/launch/launch_shape.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace cukload::detail {

class ModuleState;

/// A function as the driver sees it.
struct ResolvedFunction {
  CUfunction handle = nullptr;
  KernelInfo info{};
  int max_threads = 0;
  std::size_t shared_limit = 0;                 ///< The dynamic shared memory that a launch may have without opting in.
  std::function<SystemCalls()> system_calls{};  ///< Read on demand, because only a warm-up needs them.
};

/// A launch that has passed every check, in the form that a graph's node takes. The pointers refer to the caller's
/// arguments.
struct CheckedLaunch {
  LaunchConfig shape{};
  std::vector<const void*> pointers{};     ///< The address of each parameter's bytes.
  std::vector<std::uint64_t> converted{};  ///< Some of `pointers` point in here, so don't copy the struct.
};

/// The state of a `Kernel`. The module owns one `KernelState` for each function.
class KernelState {
public:
  /// `costs` holds the module's costs and the `resolve` phase.
  KernelState(Context& context, std::weak_ptr<ModuleState> module, ResolvedFunction function, Costs costs);

  /// Takes no lock once the kernel has been launched with this much shared memory, and allocates nothing for up to
  /// `most_stacked_arguments` arguments.
  void launch(const LaunchConfig& config, std::span<const Argument> arguments);
  [[nodiscard]] LaunchConfig plan(const LaunchConfig& config);
  [[nodiscard]] std::int64_t max_cooperative_blocks(const LaunchConfig& config);
  [[nodiscard]] WarmUp warm_up(const WarmUpOptions& options);
  /// Makes every check that `launch` makes, without launching.
  [[nodiscard]] CheckedLaunch check(const LaunchConfig& config, std::span<const Argument> arguments);

  /// A pointer to this state that keeps the module alive.
  [[nodiscard]] std::shared_ptr<KernelState> share();
  [[nodiscard]] std::shared_ptr<ModuleState> module() const noexcept { return module_.lock(); }
  [[nodiscard]] Context& context() const noexcept { return context_; }
  [[nodiscard]] const KernelInfo& info() const noexcept { return info_; }
  [[nodiscard]] CUfunction handle() const noexcept { return handle_; }
  [[nodiscard]] Costs costs() const;

private:
  static constexpr std::size_t most_stacked_arguments = 256;

  void launch_with(const LaunchConfig& config, std::span<const Argument> arguments, const void** pointers,
                   std::uint64_t* converted);
  template <std::size_t Capacity>
  void launch_on_stack(const LaunchConfig& config, std::span<const Argument> arguments);
  void launch_many(const LaunchConfig& config, std::span<const Argument> arguments);
  void match_arguments(std::span<const Argument> arguments, const void** pointers, std::uint64_t* converted) const;
  void launch_unusual(const LaunchConfig& config, std::span<const Argument> arguments, const void** pointers);
  void launch_first(const LaunchConfig& shape, const void** pointers);
  void launch_again(const LaunchConfig& shape, const void** pointers);
  void record(CUresult result, const LaunchConfig& shape);
  [[nodiscard]] LaunchConfig plan_extents(const LaunchConfig& config);
  [[nodiscard]] LaunchConfig plan_attributes(const LaunchConfig& config);
  [[nodiscard]] Dim3 cluster_of(const LaunchConfig& config) const noexcept;
  [[nodiscard]] std::int64_t resident_blocks(const LaunchConfig& shape);
  void allow_large_cluster(const LaunchConfig& shape);
  [[nodiscard]] int automatic_threads(std::size_t shared_bytes);
  [[nodiscard]] int best_threads(std::size_t shared_bytes);
  void raise_shared_limit(std::size_t bytes);
  [[noreturn, gnu::noinline]] void refuse_arguments(std::span<const Argument> arguments) const;
  [[noreturn, gnu::noinline]] void fail_launch(CUresult result, const LaunchConfig& shape) const;

  KernelInfo info_;
  Context& context_;
  CUfunction handle_;
  std::vector<ParameterSlot> slots_;
  std::atomic<std::size_t> shared_limit_;
  /// The last answer of `best_threads`: shared bytes in the high half, threads in the low.
  std::atomic<std::uint64_t> automatic_ = 0;
  std::atomic<bool> has_launched_ = false;
  ShapeRules rules_;
  LaunchLog::Entry log_entry_;
  std::weak_ptr<ModuleState> module_;
  std::function<SystemCalls()> system_calls_;
  std::atomic<bool> allows_large_clusters_ = false;
  bool is_warm_ = false;  // Under the context's `warmed_up().mutex`.

  mutable std::mutex mutex_;  // Guards `costs_`, and raising the shared limit.
  Costs costs_;
};

}  // namespace cukload::detail
