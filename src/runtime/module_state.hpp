#pragma once

#include <cukload/module.hpp>

#include "runtime/context.hpp"
#include "runtime/launch/kernel_state.hpp"
#include "support/phase_timer.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

namespace cukload::detail {

/// Adds a step to `report`, merging it with any earlier step of the same kind.
void add_step(WarmUp& report, const WarmUpCost& cost);

/// The state of a `Module`.
class ModuleState : public std::enable_shared_from_this<ModuleState> {
public:
  /// Loads the part of `image` that suits the context's GPU.
  ModuleState(std::shared_ptr<Context> context, const Image& image);
  ModuleState(const ModuleState&) = delete;
  ModuleState(ModuleState&&) = delete;
  ModuleState& operator=(const ModuleState&) = delete;
  ModuleState& operator=(ModuleState&&) = delete;
  ~ModuleState();

  /// Resolves a kernel the first time, and gives the same state after that.
  [[nodiscard]] KernelState& kernel(std::string_view name);
  /// Adds a batch's `freeze` to the costs, and resolves every kernel. Call it before the module is shared.
  void resolve_all(const Cost& freeze);

  /// Finds a variable, and notes this module as its owner.
  [[nodiscard]] Memory global(const GlobalInfo& info);
  [[nodiscard]] WarmUp warm_up(const WarmUpOptions& options);

  [[nodiscard]] const Image& image() const noexcept { return image_; }
  [[nodiscard]] Costs costs() const;
  [[nodiscard]] CUmodule handle() const noexcept { return handle_; }

private:
  [[nodiscard]] KernelState& kernel(const KernelInfo& info, const PhaseTimer& timer);
  [[nodiscard]] ResolvedFunction resolve(const KernelInfo& info);
  [[nodiscard]] SystemCalls system_calls(const std::string& symbol);

  std::shared_ptr<Context> context_;
  Image image_;
  Costs costs_;
  CUmodule handle_ = nullptr;

  mutable std::mutex mutex_;  // Guards the rest.
  Costs warm_up_costs_;
  std::set<DeviceAddress> globals_;
  std::optional<SystemCallTable> system_calls_;
  std::map<std::string, KernelState> kernels_;  // By symbol.
};

}  // namespace cukload::detail
