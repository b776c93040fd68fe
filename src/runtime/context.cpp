#include "runtime/context.hpp"

#include "runtime/device_query.hpp"
#include "runtime/memory/context_memory.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <map>
#include <tuple>

namespace cukload::detail {
namespace {

/// The state that all contexts share. This state is never destroyed, since handles in static storage use it at exit.
struct ProcessState {
  std::mutex contexts_mutex;
  std::map<CUcontext, std::weak_ptr<Context>> contexts;
  std::mutex fault_mutex;
  std::string fault;  ///< A fault ruins CUDA for the whole process, so later contexts cite it too.
};

ProcessState& process() {
  static auto* const state = new ProcessState;
  return *state;
}

std::string earlier_fault() {
  const std::scoped_lock lock(process().fault_mutex);
  return process().fault;
}

[[noreturn]] void fail_after_fault(CUresult result, std::string_view action, std::string_view fault) {
  throw DriverError(ErrorCode::kernel_fault, result,
                    fmt::format("can't {}: the context was lost earlier, when {}", action, fault));
}

/// Checks the compute mode, because the driver may report a prohibited context only as CUDA_ERROR_UNKNOWN.
bool prohibits_contexts(const Driver& cuda, CUdevice device) noexcept {
  int mode = CU_COMPUTEMODE_DEFAULT;
  return cuda.cuDeviceGetAttribute(&mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device) == CUDA_SUCCESS &&
         mode == CU_COMPUTEMODE_PROHIBITED;
}

}  // namespace

std::shared_ptr<Context> Context::borrow(CUcontext handle) {
  if (handle == nullptr) {
    detail::fail(ErrorCode::bad_option,
                 "can't borrow a null context; create one first, or use Device() for the primary");
  }
  refuse_forked_child();
  const std::scoped_lock lock(process().contexts_mutex);
  std::erase_if(process().contexts, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Context>& known = process().contexts[handle];
  std::shared_ptr<Context> context = known.lock();
  if (!context) known = context = std::make_shared<Context>(handle);
  return context;
}

std::shared_ptr<Context> Context::primary(int ordinal) {
  const Driver& cuda = driver();
  const PhaseTimer timer(Phase::context);
  const CUdevice device = device_at(ordinal);
  CUcontext handle = nullptr;
  if (const CUresult result = cuda.cuDevicePrimaryCtxRetain(&handle, device); result != CUDA_SUCCESS) {
    const std::string action = fmt::format("create a context on device {}", ordinal);
    if (is_fault(result) && !earlier_fault().empty()) fail_after_fault(result, action, earlier_fault());
    if (prohibits_contexts(cuda, device)) {
      throw DriverError(ErrorCode::unavailable, result,
                        fmt::format("can't {}: its compute mode prohibits that; change the mode with nvidia-smi, "
                                    "or choose another device",
                                    action));
    }
    cuda.fail(result, action);
  }

  // A Context holds one reference to the primary context, however many Devices share it.
  const auto release = [&](CUcontext /*handle*/) { cuda.cuDevicePrimaryCtxRelease_v2(device); };
  std::unique_ptr<CUctx_st, decltype(release)> reference(handle, release);
  std::shared_ptr<Context> context = borrow(handle);
  const std::scoped_lock lock(context->mutex_);
  if (!context->holds_primary_) {
    add_cost(context->costs_, timer.stop());
    context->holds_primary_ = reference.release() != nullptr;
  }
  return context;
}

Context::Context(CUcontext handle) : cuda_(driver()), handle_(handle), fault_before_(earlier_fault()) {
  const Scope scope(*this);
  check(cuda_.cuCtxGetDevice(&device_), "find the context's device");
  info_ = query_device(device_);
  // A green context has only some of the device's SMs. The query fails on a driver without green contexts.
  if (CUdevResource own{}; cuda_.context_resource != nullptr &&
                           cuda_.context_resource(handle, &own, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS &&
                           own.sm.smCount > 0) {
    info_.multiprocessors = static_cast<int>(own.sm.smCount);
  }
  add_cost(costs_, cuda_.init_cost);
  memory_ = std::make_unique<ContextMemory>(*this);
  reclaimer_ = std::make_unique<Reclaimer>(*this);
}

Context::~Context() {
  // A forked child can't join the threads that stage and reclaim, which it doesn't have.
  if (is_forked_child()) {
    std::ignore = reclaimer_.release();
    std::ignore = memory_.release();
    return;
  }
  reclaimer_.reset();
  memory_.reset();
  release_now([this] { fence_.unload_stock(); });
  if (holds_primary_) cuda_.cuDevicePrimaryCtxRelease_v2(device_);
}

int Context::device_attribute(CUdevice_attribute attribute, std::string_view action) {
  int value = 0;
  check(cuda_.cuDeviceGetAttribute(&value, attribute, device_), action);
  return value;
}

void Context::record_first(const Cost& cost) {
  const std::scoped_lock lock(mutex_);
  if (!first_uses_.has(cost.phase)) add_cost(first_uses_, cost);
  first_phases_.fetch_or(bit_of(cost.phase), std::memory_order_relaxed);
}

Costs Context::first_uses() const {
  refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  return first_uses_;
}

Costs Context::costs() const {
  refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  return costs_;
}

std::string Context::describe_fault(CUresult result) const {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names = launch_log_.unsettled();
  const std::string cause = cuda_.describe(result);
  if (names.empty()) return "a kernel that cukload didn't launch faulted: " + cause;
  if (names.size() == 1) return fmt::format("kernel {} faulted: {}", names.front(), cause);
  if (names.size() > most_named) {
    names[most_named] = fmt::format("and {} more", names.size() - most_named);
    names.resize(most_named + 1);
  }
  return fmt::format("one of the recent launches (latest first: {}) faulted: {}", join(names, ", "), cause);
}

void Context::fail(CUresult result, std::string_view action, std::string_view advice) {
  const std::scoped_lock lock(mutex_);
  if (!first_fault_.empty()) fail_after_fault(fault(), action, first_fault_);
  if (!is_fault(result)) cuda_.fail(result, action, advice);
  const std::string elsewhere = earlier_fault();
  const bool fault_is_elsewhere =
      launch_log_.is_empty() || (elsewhere != fault_before_ && launch_log_.unsettled().empty());
  if (fault_is_elsewhere && !elsewhere.empty()) fail_after_fault(result, action, elsewhere);

  first_fault_ = describe_fault(result);
  fault_.store(result, std::memory_order_relaxed);
  const std::scoped_lock process_lock(process().fault_mutex);
  process().fault = first_fault_;
  throw DriverError(ErrorCode::kernel_fault, result,
                    first_fault_ + ". The context is lost, and this process can't use CUDA again" +
                        (result == CUDA_ERROR_ILLEGAL_ADDRESS
                             ? ". Look for an index out of range, or a host pointer among the arguments"
                             : ""));
}

void Context::synchronize(std::string_view action) {
  const CaptureSafeScope scope(*this);
  synchronize(action, RecordingGate::Wait(recordings_, action));
}

void Context::synchronize(std::string_view action, const RecordingGate::Wait& gate) {
  check(fault(), action);
  const std::uint64_t wait = launch_log_.begin_wait();
  const std::uint64_t launches = launch_log_.launches();
  const Reclaimer::Mark dropped = reclaimer_->mark();
  timing_first_wait([&] { check(gate.is_alone() ? cuda_.cuCtxSynchronize() : fence_.wait(), action); });
  launch_log_.settle(wait);
  reclaimer_->free_memory_before(dropped);
  if (launch_log_.launches() == launches) reclaimer_->unload_modules_if_idle();
}

void Context::release(const std::function<void()>& free) noexcept {
  release_by_driver([&] {
    const CUresult waited = fence_.wait();
    free();
    return waited;
  });
}

void Context::release_by_driver(const std::function<CUresult()>& free) noexcept {
  // `check` keeps a fault, with the names of the kernels, for the next call to report.
  if (!is_forked_child()) release_now([&] { check(free(), "release a resource"); });
}

void Context::release_now(const std::function<void()>& free) noexcept {
  // A destructor can't report a failure, so entering the scope gets a second try. `free` runs at most once.
  bool has_begun = false;
  for (int tries = 0; tries < 2 && !has_begun; ++tries) {
    try {
      const CaptureSafeScope scope(*this);
      has_begun = true;
      free();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the context is gone, and its resources with it.
    }
  }
}

}  // namespace cukload::detail
