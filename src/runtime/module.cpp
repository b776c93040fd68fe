#include "image/driver_fit.hpp"
#include "runtime/module_set.hpp"
#include "runtime/module_state.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <array>

namespace cukload {
namespace detail {
namespace {

[[noreturn]] void refuse_global(const GlobalInfo& info, const std::string& reason) {
  const std::string type = info.type.name.empty() ? counted(info.size, "byte") : info.type.name;
  fail(ErrorCode::bad_argument, "global {} ({}): {}", info.name, type, reason);
}

struct ModuleGlobal {
  std::shared_ptr<ModuleState> module;
  const GlobalInfo& info;  // NOLINT(*-ref-data-members): it lies in the module's image.
};

/// Looks a global up in `set`, or in the module `only` if `set` is null.
ModuleGlobal find_global(const std::shared_ptr<ModuleState>& only, ModuleSet* set, std::string_view name) {
  if (set == nullptr) return {.module = only, .info = only->image().global(name)};
  const ModuleSymbol found = set->global(name);
  return {.module = found.module, .info = found.module->image().global(found.name)};
}

std::string_view loading_mode(Context& context) {
  CUmoduleLoadingMode mode = CU_MODULE_LAZY_LOADING;
  context.check(context.cuda().cuModuleGetLoadingMode(&mode), "read the loading mode");
  return mode == CU_MODULE_LAZY_LOADING ? "lazy" : "eager";
}

std::string advice_for_load(CUresult result, const Image& image, int driver_version, std::string_view jit_log) {
  const bool is_refusal = result == CUDA_ERROR_INVALID_IMAGE || result == CUDA_ERROR_NO_BINARY_FOR_GPU;
  if (!is_refusal || !is_cubin_too_new(image, driver_version)) return std::string(trim(jit_log));
  return fmt::format(
      "it was built with CUDA 13 or later, and this driver is for CUDA {}; "
      "update the driver, or set CUDA_HOME to an older toolkit and build it again",
      cuda_version(driver_version));
}

}  // namespace

ModuleState::ModuleState(std::shared_ptr<Context> context, const Image& image)
    : context_(std::move(context)), image_(image.select(context_->info().arch)), costs_(context_->costs()) {
  const PhaseTimer timer(Phase::module_load);
  const std::string action = "load " + image_.name();
  context_->check(context_->fault(), action);
  require_readable_ptx(image_, context_->info().driver_version);

  std::array<char, 8192> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a number in place of the pointer.
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  add_costs(costs_, image_.costs());
  const Context::CaptureSafeScope scope(*context_);
  const std::string_view mode = loading_mode(*context_);
  // Kernels can go on while the driver assembles PTX.
  std::optional<LaunchGate::Closed> closed;
  if (image_.format() != ImageFormat::ptx) closed.emplace(context_->launch_gate());
  const CUresult result = context_->reclaimer().with_room([&] {
    return context_->cuda().cuModuleLoadDataEx(&handle_, image_.data().data(), options.size(), options.data(),
                                               values.data());
  });
  if (result != CUDA_SUCCESS) {
    context_->fail(result, action, advice_for_load(result, image_, context_->info().driver_version, log.data()));
  }
  add_cost(costs_, timer.stop(mode));

  // The load has left the GPU idle, so these calls cause no further freeze.
  if (!closed) closed.emplace(context_->launch_gate());
  context_->reclaimer().unload_modules_if_idle();
  context_->fence().top_up();
}

ModuleState::~ModuleState() {
  for (const DeviceAddress address : globals_) context_->owners().remove(address);
  std::size_t bytes = image_.data().size();
  for (const GlobalInfo& global : image_.globals()) bytes += global.size;
  context_->reclaimer().drop_module(handle_, bytes);
}

Costs ModuleState::costs() const {
  refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  Costs costs = costs_;
  add_costs(costs, warm_up_costs_);
  return costs;
}

KernelState& ModuleState::kernel(std::string_view name) {
  const PhaseTimer timer(Phase::resolve);
  return kernel(image_.kernel(name), timer);
}

KernelState& ModuleState::kernel(const KernelInfo& info, const PhaseTimer& timer) {
  refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  if (const auto known = kernels_.find(info.symbol); known != kernels_.end()) return known->second;

  ResolvedFunction function = resolve(info);  // NOLINT(misc-const-correctness): it is moved from.
  Costs costs = costs_;
  add_cost(costs, timer.stop());
  return kernels_.try_emplace(info.symbol, *context_, weak_from_this(), std::move(function), std::move(costs))
      .first->second;
}

void ModuleState::resolve_all(const Cost& freeze) {
  add_cost(costs_, freeze);
  for (const KernelInfo& info : image_.kernels()) std::ignore = kernel(info, PhaseTimer(Phase::resolve));
}

ResolvedFunction ModuleState::resolve(const KernelInfo& info) {
  const Driver& cuda = context_->cuda();
  const std::string action = fmt::format("resolve {} in {}", info.name, image_.name());
  const Context::CaptureSafeScope scope(*context_);
  ResolvedFunction function{.info = info, .system_calls = [this, &info] { return system_calls(info.symbol); }};
  context_->check(cuda.cuModuleGetFunction(&function.handle, handle_, info.symbol.c_str()), action);
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    context_->check(cuda.cuFuncGetAttribute(&value, which, function.handle), action);
    return value;
  };
  function.max_threads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  function.shared_limit = static_cast<std::size_t>(attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
  if (image_.format() == ImageFormat::ptx) {
    function.info.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
    function.info.shared_bytes = static_cast<std::size_t>(attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
    function.info.local_bytes = static_cast<std::size_t>(attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
  }
  return function;
}

SystemCalls ModuleState::system_calls(const std::string& symbol) {
  const std::scoped_lock lock(mutex_);
  if (!system_calls_) system_calls_.emplace(image_);
  return system_calls_->of(symbol);
}

Memory ModuleState::global(const GlobalInfo& info) {
  const Context::CaptureSafeScope scope(*context_);
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  context_->check(context_->cuda().cuModuleGetGlobal_v2(&address, &bytes, handle_, info.symbol.c_str()),
                  fmt::format("find the global {} in {}", info.name, image_.name()));
  const std::scoped_lock lock(mutex_);
  if (globals_.insert(address).second) context_->owners().add(address, bytes, weak_from_this());
  return Access::make<Memory>(std::shared_ptr<Context>(shared_from_this(), context_.get()), address, bytes);
}

}  // namespace detail

Module::Module(std::shared_ptr<detail::ModuleState> state) noexcept : state_(std::move(state)) {}
Module::Module(std::shared_ptr<detail::ModuleSet> set) noexcept : state_(set->sole()), set_(std::move(set)) {}

Kernel Module::kernel(std::string_view name) const {
  const detail::ModuleSymbol found = set_ ? set_->kernel(name) : detail::ModuleSymbol{state_, std::string(name)};
  return detail::Access::make<Kernel>(
      std::shared_ptr<detail::KernelState>(found.module, &found.module->kernel(found.name)));
}

Module Module::holding(std::string_view kernel) const {
  if (!set_) {
    static_cast<void>(image().kernel(kernel));
    return *this;
  }
  const detail::ModuleSymbol found = set_->kernel(kernel);
  return found.module == state_ ? *this : Module(found.module);
}

Memory Module::global(std::string_view name) const {
  const auto [module, info] = detail::find_global(state_, set_.get(), name);
  return module->global(info);
}

WarmUp Module::warm_up(const WarmUpOptions& options) const {
  return state_ ? state_->warm_up(options) : set_->warm_up(options);
}

Memory Module::global_as(std::string_view name, const detail::Argument& pointer) const {
  const auto [module, info] = detail::find_global(state_, set_.get(), name);
  if (info.type.kind != TypeKind::pointer) {
    // Check the element type by the rules for passing a buffer to a pointer parameter.
    const detail::ParameterSlot slot({.kind = TypeKind::pointer, .scalar = info.type.scalar}, sizeof(DeviceAddress));
    std::uint64_t unused = 0;
    if (detail::match(slot, pointer, unused) == nullptr) {
      detail::refuse_global(info, fmt::format("it holds {}, but was asked for as {}", to_string(info.type.scalar),
                                              to_string(pointer.scalar)));
    }
  }
  return module->global(info);
}

void Module::read_global(std::string_view name, const detail::Argument& like, std::span<std::byte> into) const {
  const auto [module, info] = detail::find_global(state_, set_.get(), name);
  const bool reads_number = like.scalar != Scalar::none && !detail::is_pointer(like);
  if (reads_number && info.type.kind == TypeKind::scalar && like.scalar != info.type.scalar) {
    detail::refuse_global(
        info, fmt::format("it holds {}, but was asked for as {}", to_string(info.type.scalar), to_string(like.scalar)));
  }
  const Memory memory = module->global(info);
  if (memory.size_bytes() != into.size()) {
    detail::refuse_global(info, fmt::format("it has {}, but was asked for as a value of {}",
                                            detail::counted(memory.size_bytes(), "byte"), into.size()));
  }
  memory.read(into);
}

void Module::write_global(std::string_view name, const detail::Argument& value) const {
  const auto [module, info] = detail::find_global(state_, set_.get(), name);
  const Memory memory = module->global(info);
  const detail::ParameterSlot slot(info.type, memory.size_bytes());
  std::uint64_t converted = 0;
  const void* bytes = detail::match(slot, value, converted);
  if (bytes == nullptr) detail::refuse_global(info, detail::why_no_match(slot, value));
  memory.write({static_cast<const std::byte*>(bytes), memory.size_bytes()});
}

const Image& Module::image() const {
  if (!state_) set_->refuse("image()");
  return state_->image();
}

Costs Module::costs() const { return state_ ? state_->costs() : set_->costs(); }

CUmod_st* Module::native() const {
  if (!state_) set_->refuse("native()");
  return state_->handle();
}

}  // namespace cukload
