#include <cukload/module.hpp>

#include "runtime/graph/recording.hpp"
#include "runtime/launch/kernel_state.hpp"
#include "runtime/launch/native_launch.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"

#include <algorithm>
#include <array>

namespace cukload {
namespace detail {
namespace {

/// The driver takes non-const pointers, but only reads through them.
void** as_driver_takes(const void** pointers) noexcept { return const_cast<void**>(pointers); }

}  // namespace

KernelState::KernelState(Context& context, std::weak_ptr<ModuleState> module, ResolvedFunction function, Costs costs)
    : info_(std::move(function.info)),
      context_(context),
      handle_(function.handle),
      shared_limit_(function.shared_limit),
      rules_(info_, context.info(), function.max_threads),
      log_entry_(context.launch_log(), info_.name),
      module_(std::move(module)),
      system_calls_(std::move(function.system_calls)),
      costs_(std::move(costs)) {
  for (const Parameter& param : info_.params) slots_.emplace_back(param.type, param.size);
}

std::shared_ptr<KernelState> KernelState::share() { return {module_.lock(), this}; }

Costs KernelState::costs() const {
  refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  return costs_;
}

void KernelState::launch(const LaunchConfig& config, std::span<const Argument> arguments) {
  if (arguments.size() != slots_.size()) [[unlikely]]
    refuse_arguments(arguments);
  // Arrays sized for the usual few arguments keep this stack frame small, so that the driver's frames stay close in the
  // cache.
  constexpr std::size_t usual_arguments = 16;
  if (arguments.size() > usual_arguments) [[unlikely]] {
    launch_many(config, arguments);
    return;
  }
  launch_on_stack<usual_arguments>(config, arguments);
}

template <std::size_t Capacity>
void KernelState::launch_on_stack(const LaunchConfig& config, std::span<const Argument> arguments) {
  // NOLINTBEGIN(cppcoreguidelines-pro-type-member-init): clearing them would cost more than all the checks.
  std::array<const void*, Capacity> pointers;
  std::array<std::uint64_t, Capacity> converted;
  // NOLINTEND(cppcoreguidelines-pro-type-member-init)
  launch_with(config, arguments, pointers.data(), converted.data());
}

[[gnu::noinline]] void KernelState::launch_many(const LaunchConfig& config, std::span<const Argument> arguments) {
  if (arguments.size() <= most_stacked_arguments) {
    launch_on_stack<most_stacked_arguments>(config, arguments);
    return;
  }
  std::vector<const void*> pointers(arguments.size());
  std::vector<std::uint64_t> converted(arguments.size());
  launch_with(config, arguments, pointers.data(), converted.data());
}

void KernelState::match_arguments(std::span<const Argument> arguments, const void** pointers,
                                  std::uint64_t* converted) const {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    pointers[i] = match(slots_[i], argument, converted[i]);
    const bool is_foreign = is_pointer(argument) && argument.referent != nullptr && argument.referent != &context_;
    if (pointers[i] == nullptr || is_foreign) [[unlikely]]
      refuse_arguments(arguments);
  }
}

CheckedLaunch KernelState::check(const LaunchConfig& config, std::span<const Argument> arguments) {
  if (arguments.size() != slots_.size()) refuse_arguments(arguments);
  CheckedLaunch checked{.pointers = std::vector<const void*>(arguments.size()),
                        .converted = std::vector<std::uint64_t>(arguments.size())};
  match_arguments(arguments, checked.pointers.data(), checked.converted.data());
  checked.shape = plan(config);
  return checked;
}

void KernelState::launch_with(const LaunchConfig& config, std::span<const Argument> arguments, const void** pointers,
                              std::uint64_t* converted) {
  match_arguments(arguments, pointers, converted);
  if (context_.fault() != CUDA_SUCCESS) [[unlikely]]
    fail_launch(context_.fault(), config);

  if (!has_launched_.load(std::memory_order_relaxed) || has_attributes(config) || context_.recordings().any() ||
      context_.launch_gate().is_closed()) [[unlikely]] {
    launch_unusual(config, arguments, pointers);
    return;
  }
  if (!config.items.given() && rules_.allows_block(config.block) && rules_.allows_grid(config.grid) &&
      config.shared_bytes <= shared_limit_.load(std::memory_order_acquire)) {
    launch_again(config, pointers);
    return;
  }
  const LaunchConfig shape = plan_extents(config);
  if (shape.grid.x != 0) launch_again(shape, pointers);
}

LaunchConfig KernelState::plan(const LaunchConfig& config) {
  return has_attributes(config) || info_.needs_cluster ? plan_attributes(config) : plan_extents(config);
}

LaunchConfig KernelState::plan_extents(const LaunchConfig& config) {
  // The limit belongs to the function, not the launch: lowering the limit would break another thread's larger launch.
  if (config.shared_bytes > shared_limit_.load(std::memory_order_acquire)) [[unlikely]] {
    raise_shared_limit(config.shared_bytes);
  }
  LaunchConfig shape = config;
  shape.items = {};
  if (!shape.block.given()) shape.block = info_.required_block;
  const Dim3& items = config.items;
  if (items.given()) {
    if (config.grid.given() || items.x <= 0 || items.y <= 0 || items.z <= 0) [[unlikely]] {
      rules_.check_items(config);
      if (shape.block.given()) rules_.check_block(shape.block);
      shape.grid = 0;
      return shape;
    }
    if (!shape.block.given()) shape.block = rules_.block_for(items, automatic_threads(config.shared_bytes));
  }
  if (!rules_.allows_block(shape.block)) [[unlikely]]
    rules_.check_block(shape.block);
  if (items.given()) shape.grid = rules_.grid_for(items, shape.block, config.cluster);
  if (!rules_.allows_grid(shape.grid)) [[unlikely]]
    rules_.check_grid(shape.grid);
  return shape;
}

/// The slow path, for a first launch, a launch with attributes, a launch that a graph may be recording, or a launch
/// during a load.
[[gnu::noinline]] void KernelState::launch_unusual(const LaunchConfig& config, std::span<const Argument> arguments,
                                                   const void** pointers) {
  const LaunchConfig shape = plan(config);
  const Context::Scope scope(context_);
  context_.launch_gate().pass();
  const bool is_recorded = context_.recordings().any() && is_capturing(context_, shape.stream.native());
  if (shape.grid.x != 0) {
    // A recorded launch doesn't count as the first launch, because nothing runs.
    if (is_recorded || has_launched_.load(std::memory_order_relaxed)) {
      record(
          context_.cuda().cuLaunchKernelEx(NativeLaunch(shape).config(), handle_, as_driver_takes(pointers), nullptr),
          shape);
    } else {
      launch_first(shape, pointers);
    }
  }
  if (is_recorded) note_recorded_launch(*this, shape, arguments, pointers);
}

void KernelState::launch_first(const LaunchConfig& shape, const void** pointers) {
  const PhaseTimer timer(Phase::first_launch);
  const NativeLaunch launch(shape);
  const CUlaunchConfig& native = *launch.config();
  const Driver& cuda = context_.cuda();
  record(native.numAttrs != 0
             ? cuda.cuLaunchKernelEx(&native, handle_, as_driver_takes(pointers), nullptr)
             : cuda.cuLaunchKernel(handle_, native.gridDimX, native.gridDimY, native.gridDimZ, native.blockDimX,
                                   native.blockDimY, native.blockDimZ, native.sharedMemBytes, native.hStream,
                                   as_driver_takes(pointers), nullptr),
         shape);
  const Cost cost = timer.stop();
  const std::scoped_lock lock(mutex_);
  if (!has_launched_.exchange(true, std::memory_order_relaxed)) add_cost(costs_, cost);
}

/// cuLaunchKernelEx is about 1.4% quicker than cuLaunchKernel, which pays for cukload's checks.
void KernelState::launch_again(const LaunchConfig& shape, const void** pointers) {
  const CUlaunchConfig native = native_config(shape);
  const Context::Scope scope(context_);
  record(context_.cuda().cuLaunchKernelEx(&native, handle_, as_driver_takes(pointers), nullptr), shape);
}

void KernelState::record(CUresult result, const LaunchConfig& shape) {
  if (result != CUDA_SUCCESS) [[unlikely]]
    fail_launch(result, shape);
  log_entry_.record_launch();
}

int KernelState::automatic_threads(std::size_t shared_bytes) {
  const std::uint64_t known = automatic_.load(std::memory_order_relaxed);
  if (known != 0 && known >> 32U == shared_bytes) [[likely]]
    return static_cast<int>(known & 0xFFFF'FFFFU);
  const int threads = best_threads(shared_bytes);
  automatic_.store(std::uint64_t{shared_bytes} << 32U | static_cast<unsigned>(threads), std::memory_order_relaxed);
  return threads;
}

void KernelState::refuse_arguments(std::span<const Argument> arguments) const {
  check_arguments(info_, arguments);
  // The arguments fit the signature, so one of them must be a buffer from another context.
  const auto foreign = std::ranges::find_if(arguments, [&](const Argument& argument) {
    return is_pointer(argument) && argument.referent != nullptr && argument.referent != &context_;
  });
  fail(ErrorCode::bad_argument,
       "{}: the buffer belongs to another context, on device {}, and the kernel is on device {}; "
       "copy it over, or pass its data() if peer access is on",
       describe_parameter(info_, static_cast<std::size_t>(foreign - arguments.begin())),
       static_cast<const Context*>(foreign->referent)->info().ordinal, context_.info().ordinal);
}

void KernelState::fail_launch(CUresult result, const LaunchConfig& shape) const {
  if (is_fault(result)) context_.fail(result, "launch " + info_.name);
  context_.fail(result,
                fmt::format("launch {} with a grid of {} and a block of {}", info_.name, to_string(shape.grid),
                            to_string(shape.block)),
                context_.cuda().last_log_line());
}

}  // namespace detail

Kernel::Kernel(std::shared_ptr<detail::KernelState> state) noexcept : state_(std::move(state)) {}

[[gnu::flatten]] void Kernel::submit(const LaunchConfig& config, std::span<const detail::Argument> arguments) const {
  state_->launch(config, arguments);
}

void Kernel::launch(const LaunchConfig& config, const ArgumentList& arguments) const {
  submit(config, detail::Access::arguments(arguments));
}

LaunchConfig Kernel::plan(const LaunchConfig& config) const { return state_->plan(config); }

std::int64_t Kernel::max_cooperative_blocks(const LaunchConfig& config) const {
  return state_->max_cooperative_blocks(config);
}

WarmUp Kernel::warm_up(const WarmUpOptions& options) const { return state_->warm_up(options); }
Module Kernel::module() const { return detail::Access::make<Module>(state_->module()); }

const KernelInfo& Kernel::info() const noexcept { return state_->info(); }
Costs Kernel::costs() const { return state_->costs(); }
CUfunc_st* Kernel::native() const noexcept { return state_->handle(); }

}  // namespace cukload
