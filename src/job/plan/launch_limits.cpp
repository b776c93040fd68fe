#include "job/plan/launch_limits.hpp"

#include "image/target.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "runtime/memory/tensor_map_rules.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace cukload::job {
namespace {

/// The limits to use with no GPU: the named target's, or else those of the GPU with the most shared memory that runs
/// the code.
DeviceInfo limits_for(const KernelInfo& kernel, const std::vector<std::string>& targets) {
  const detail::Target code = detail::parse_target(kernel.arch);
  const detail::Target named = targets.empty() ? detail::Target{.is_ptx = true} : detail::parse_target(targets.front());
  const detail::Architecture* roomiest = nullptr;
  for (const detail::Architecture& each : detail::architectures()) {
    const bool is_possible = named.is_ptx ? runs_on(code, each.number) : each.number == named.number;
    if (is_possible && (roomiest == nullptr || each.shared_kib_per_sm > roomiest->shared_kib_per_sm)) roomiest = &each;
  }
  return roomiest != nullptr ? detail::device_like(*roomiest) : detail::any_device();
}

/// A warp gets its registers in units of 256, and each of an SM's four schedulers has a quarter of them.
int most_threads_for_registers(const KernelInfo& kernel, const DeviceInfo& gpu) {
  const int warp_registers = (std::max(kernel.registers.value_or(1), 1) + 7) / 8 * 256;
  return std::min(gpu.max_threads_per_block, gpu.max_registers_per_block / warp_registers / 4 * 4 * 32);
}

void check_shape(const KernelInfo& kernel, const LaunchConfig& config, const DeviceInfo& gpu) {
  const detail::ShapeRules rules(kernel, gpu, most_threads_for_registers(kernel, gpu));
  rules.check_shared(config.shared_bytes);
  if (config.block.given()) rules.check_block(config.block);
  rules.check_attributes(config);
  if (config.grid.given()) rules.check_grid(config.grid);
  if (!config.items.given()) return;
  rules.check_items(config);
  if (config.block.given() && !detail::covers_nothing(config.items)) {
    rules.check_grid(rules.grid_for(config.items, config.block, config.cluster));
  }
}

bool has_tensor_map(const Launch& launch) {
  return std::ranges::any_of(launch.plan.params, [](const Binding& param) { return param.tensor.has_value(); }) ||
         std::ranges::any_of(launch.globals, [](const GlobalSetting& set) { return set.value.tensor.has_value(); });
}

}  // namespace

void check_launch_limits(const Launch& launch) {
  const BuiltFile& build = *launch.build;
  const DeviceInfo limits = build.gpu ? *build.gpu : limits_for(*launch.kernel, build.spec.compile.targets);
  check_shape(*launch.kernel, launch.plan.config, limits);
  if (!limits.arch.empty() && has_tensor_map(launch)) detail::require_tensor_maps(limits);
}

LaunchConfig planned_shape(const Launch& launch) {
  LaunchConfig config = launch.plan.config;
  if (detail::covers_nothing(config.items)) {
    config.grid = 0;
  } else if (config.items.given() && config.block.given()) {
    const DeviceInfo& any = detail::any_device();
    config.grid = detail::ShapeRules(*launch.kernel, any, any.max_threads_per_block)
                      .grid_for(config.items, config.block, config.cluster);
  }
  return config;
}

}  // namespace cukload::job
