#include "runtime/kernel_state.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"

#include <algorithm>
#include <array>

namespace cukload {
namespace detail {
namespace {

/// The shape must have been checked, so that each number fits.
CUlaunchConfig native_config(const LaunchConfig& shape) noexcept {
  const auto narrow = [](auto checked) { return static_cast<unsigned>(checked); };
  return {.gridDimX = narrow(shape.grid.x),
          .gridDimY = narrow(shape.grid.y),
          .gridDimZ = narrow(shape.grid.z),
          .blockDimX = narrow(shape.block.x),
          .blockDimY = narrow(shape.block.y),
          .blockDimZ = narrow(shape.block.z),
          .sharedMemBytes = narrow(shape.shared_bytes),
          .hStream = shape.stream.native(),
          .attrs = nullptr,
          .numAttrs = 0};
}

/// The driver only reads through them.
void** as_driver_takes(const void** pointers) noexcept { return const_cast<void**>(pointers); }

}  // namespace

KernelState::KernelState(Context& context, ResolvedFunction function, Costs costs)
    : info_(std::move(function.info)),
      context_(context),
      handle_(function.handle),
      shared_limit_(function.shared_limit),
      rules_(info_, context.info(), function.max_threads),
      log_entry_(context.launch_log(), info_.name),
      costs_(std::move(costs)) {
  for (const Parameter& param : info_.params) slots_.emplace_back(param.type, param.size);
}

Costs KernelState::costs() const {
  const std::scoped_lock lock(mutex_);
  return costs_;
}

void KernelState::launch(const LaunchConfig& config, std::span<const Argument> arguments) {
  if (arguments.size() != slots_.size()) [[unlikely]]
    refuse_arguments(arguments);
  // Room for the usual few keeps this frame small, and the driver's own frames near it in the cache.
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

void KernelState::launch_with(const LaunchConfig& config, std::span<const Argument> arguments, const void** pointers,
                              std::uint64_t* converted) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    pointers[i] = match(slots_[i], argument, converted[i]);
    const bool is_foreign = is_pointer(argument) && argument.referent != nullptr && argument.referent != &context_;
    if (pointers[i] == nullptr || is_foreign) [[unlikely]]
      refuse_arguments(arguments);
  }
  if (context_.fault() != CUDA_SUCCESS) [[unlikely]]
    fail_launch(context_.fault(), config);

  const bool is_ready = !config.items.given() && rules_.allows_block(config.block) && rules_.allows_grid(config.grid) &&
                        config.shared_bytes <= shared_limit_.load(std::memory_order_acquire) &&
                        has_launched_.load(std::memory_order_relaxed);
  if (is_ready) {
    launch_again(config, pointers);
    return;
  }

  const LaunchConfig shape = plan(config);
  if (shape.grid.x == 0) return;
  if (has_launched_.load(std::memory_order_relaxed)) [[likely]] {
    launch_again(shape, pointers);
  } else {
    launch_first(shape, pointers);
  }
}

LaunchConfig KernelState::plan(const LaunchConfig& config) {
  // The limit belongs to the function, not the launch: lowering it would break another thread's larger launch.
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
  if (items.given()) shape.grid = rules_.grid_for(items, shape.block);
  if (!rules_.allows_grid(shape.grid)) [[unlikely]]
    rules_.check_grid(shape.grid);
  return shape;
}

[[gnu::noinline]] void KernelState::launch_first(const LaunchConfig& shape, const void** pointers) {
  const PhaseTimer timer(Phase::first_launch);
  const CUlaunchConfig native = native_config(shape);
  const Context::Scope scope(context_);
  record(context_.cuda().cuLaunchKernel(handle_, native.gridDimX, native.gridDimY, native.gridDimZ, native.blockDimX,
                                        native.blockDimY, native.blockDimZ, native.sharedMemBytes, native.hStream,
                                        as_driver_takes(pointers), nullptr),
         shape);
  const Cost cost = timer.stop();
  const std::scoped_lock lock(mutex_);
  if (!has_launched_.exchange(true, std::memory_order_relaxed)) costs_.add(cost);
}

/// The driver's extended call is about 1.4% quicker than its plain one, which pays for the checks.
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

/// The power of two that keeps the most threads on an SM. Of equals, the one nearest 256 wins: larger
/// blocks leave SMs idle on small problems. Other sizes would break the many kernels that halve the block.
[[gnu::noinline]] int KernelState::best_threads(std::size_t shared_bytes) {
  const Context::Scope scope(context_);
  int best = std::min(32, rules_.max_threads());
  int best_resident = 0;
  for (const int threads : {256, 128, 512, 64, 1024, 32}) {
    if (threads > rules_.max_threads()) continue;
    int blocks = 0;
    context_.check(context_.cuda().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle_, threads, shared_bytes),
                   "work out a kernel's occupancy");
    if (blocks * threads > best_resident) {
      best = threads;
      best_resident = blocks * threads;
    }
  }
  return best;
}

[[gnu::noinline]] void KernelState::raise_shared_limit(std::size_t bytes) {
  rules_.check_shared(bytes);
  const std::scoped_lock lock(mutex_);
  if (bytes <= shared_limit_.load(std::memory_order_relaxed)) return;
  const Context::Scope scope(context_);
  context_.check(context_.cuda().cuFuncSetAttribute(handle_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                    static_cast<int>(bytes)),
                 fmt::format("give {} {} bytes of dynamic shared memory", info_.name, bytes));
  shared_limit_.store(bytes, std::memory_order_release);
}

void KernelState::refuse_arguments(std::span<const Argument> arguments) const {
  check_arguments(info_, arguments);
  // They fit the signature, so one of them is a buffer from elsewhere.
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
const KernelInfo& Kernel::info() const noexcept { return state_->info(); }
Costs Kernel::costs() const { return state_->costs(); }
CUfunc_st* Kernel::native() const noexcept { return state_->handle(); }

}  // namespace cukload
