#include "attach/modules.hpp"

#include "attach/images.hpp"
#include "attach/journal.hpp"
#include "attach/launches.hpp"
#include "attach/own_calls.hpp"
#include "attach/ready_order.hpp"

#include <mutex>
#include <unordered_map>

namespace cukload::attach {
namespace {

/// A call that returns sooner has loaded nothing.
constexpr std::int64_t least_load_ns = 10'000;

struct KernelHandle {
  std::shared_ptr<SeenKernel> kernel;
  MachineWord owner = 0;  ///< The module or library that it was looked up in.
  bool is_function = true;
};

/// The lock is never held during a call to the driver.
struct Handles {
  std::mutex mutex;
  std::unordered_map<MachineWord, std::shared_ptr<SeenModule>> modules;
  std::unordered_map<MachineWord, KernelHandle> kernels;
  std::atomic<std::uint32_t> last_number = 0;
};

Handles& handles() {
  static auto* const all = new Handles;
  return *all;
}

template <class Value>
Value known_as(const std::unordered_map<MachineWord, Value>& known, MachineWord handle) {
  const std::scoped_lock lock(handles().mutex);
  const auto found = known.find(handle);
  return found != known.end() ? found->second : Value();
}

template <class Value>
void remember(std::unordered_map<MachineWord, Value>& known, MachineWord handle, Value value) {
  const std::scoped_lock lock(handles().mutex);
  known.insert_or_assign(handle, std::move(value));
}

void write_targets(SeenModule& module, const char* image) {
  if (image == nullptr || module.are_targets_written.exchange(true)) return;
  const std::int64_t now = clock_ns();
  write_entry({.kind = EntryKind::module_targets,
               .start_ns = now,
               .end_ns = now,
               .words = image_targets(image),
               .module = module.number,
               .number = current_architecture()});
}

void write_resolve(std::int64_t start, std::int64_t end, SeenModule* module, const SeenKernel* kernel) {
  if (end - start < least_load_ns || (kernel != nullptr && kernel->was_launched)) return;
  write_entry({.kind = EntryKind::resolve,
               .start_ns = start,
               .end_ns = end,
               .name = kernel != nullptr ? kernel->symbol : "",
               .module = module != nullptr ? module->number : 0,
               .kernel = kernel != nullptr ? kernel->number : 0});
  if (module != nullptr) write_targets(*module, module->image);
}

int load(const HookedCall& call, bool is_file) {
  const std::int64_t start = begin_cost();
  if (const int result = call.forward(); result != CUDA_SUCCESS) return result;
  const std::int64_t end = clock_ns();
  const auto module = std::make_shared<SeenModule>();
  module->number = ++handles().last_number;
  const char* const given = call.as<const char*>(1);
  const std::string text = is_file ? file_text(given) : "";
  const char* const image = is_file ? text.c_str() : unwrap_image(given);
  module->library = is_file ? given : file_at(image);
  if (!is_file && !module->library.empty()) {
    module->image = image;
  } else if (is_capturing()) {
    module->copy = is_file ? text : image_bytes(image);
    module->image = module->copy.c_str();
  }
  if (module->library.empty()) module->library = file_at(call.caller);
  write_entry({.kind = EntryKind::module_load,
               .start_ns = start,
               .end_ns = end,
               .name = module->library,
               .module = module->number});
  // Reading an image that is never used would fetch its pages from the disk.
  constexpr std::int64_t least_compile_ns = 1'000'000;
  if (module->image == nullptr || end - start > least_compile_ns) write_targets(*module, image);
  remember(handles().modules, call.result(), module);
  return CUDA_SUCCESS;
}

KernelHandle add_kernel(MachineWord handle, const char* symbol, MachineWord owner, bool is_function) {
  KernelHandle known = known_as(handles().kernels, handle);
  const std::shared_ptr<SeenModule> module = known_as(handles().modules, owner);
  if (known.kernel && known.kernel->symbol == symbol && known.kernel->module == module) return known;
  known = {.kernel = std::make_shared<SeenKernel>(), .owner = owner, .is_function = is_function};
  known.kernel->number = ++handles().last_number;
  known.kernel->symbol = symbol;
  known.kernel->module = module;
  remember(handles().kernels, handle, known);
  return known;
}

int look_up(const HookedCall& call, bool is_function) {
  const std::int64_t start = begin_cost();
  if (const int result = call.forward(); result != CUDA_SUCCESS) return result;
  const std::int64_t end = clock_ns();
  const auto kernel = add_kernel(call.result(), call.as<const char*>(2), call.arguments[1], is_function).kernel;
  write_resolve(start, end, kernel->module.get(), kernel.get());
  return CUDA_SUCCESS;
}

/// Asks the driver about a handle that no hooked call gave out.
KernelHandle identify(MachineWord handle) {
  if (KernelHandle known = known_as(handles().kernels, handle); known.kernel) return known;
  static const OwnCall<const char**, MachineWord> function_name("cuFuncGetName");
  static const OwnCall<const char**, MachineWord> kernel_name("cuKernelGetName");
  static const OwnCall<MachineWord*, MachineWord> module_of("cuFuncGetModule");
  static const OwnCall<MachineWord*, MachineWord> library_of("cuKernelGetLibrary");
  const char* symbol = nullptr;
  const bool is_function = function_name(&symbol, handle) == CUDA_SUCCESS;
  if (!is_function && kernel_name(&symbol, handle) != CUDA_SUCCESS) return {};
  MachineWord owner = 0;
  (is_function ? module_of : library_of)(&owner, handle);
  return add_kernel(handle, symbol, owner, is_function);
}

/// For a call that may load a whole lazy module.
int touch_module(const HookedCall& call, const std::shared_ptr<SeenModule>& module) {
  constexpr std::int64_t least_module_ns = 100'000;
  const std::int64_t start = begin_cost();
  const int result = call.forward();
  const std::int64_t end = clock_ns();
  if (end - start > least_module_ns && module && !module->was_touched.exchange(true))
    write_resolve(start, end, module.get(), nullptr);
  return result;
}

}  // namespace

int on_load_image(const HookedCall& call) { return load(call, false); }
int on_load_file(const HookedCall& call) { return load(call, true); }
int on_get_function(const HookedCall& call) { return look_up(call, true); }
int on_get_kernel(const HookedCall& call) { return look_up(call, false); }
int on_get_global(const HookedCall& call) { return touch_module(call, known_as(handles().modules, call.arguments[2])); }

int on_unload(const HookedCall& call) {
  // The driver may give the same handles out again.
  if (const std::shared_ptr<SeenModule> module = known_as(handles().modules, call.arguments[0])) {
    forget_launches_of(*module);
    const std::scoped_lock lock(handles().mutex);
    std::erase_if(handles().modules, [&](const auto& known) { return known.second == module; });
    std::erase_if(handles().kernels, [&](const auto& known) { return known.second.kernel->module == module; });
  }
  return call.forward();
}

int on_library_module(const HookedCall& call) {
  const std::shared_ptr<SeenModule> module = known_as(handles().modules, call.arguments[1]);
  const int result = touch_module(call, module);
  if (result == CUDA_SUCCESS && module) remember(handles().modules, call.result(), module);
  return result;
}

int on_kernel_function(const HookedCall& call) {
  const std::int64_t start = begin_cost();
  if (const int result = call.forward(); result != CUDA_SUCCESS) return result;
  const std::int64_t end = clock_ns();
  if (const auto kernel = identify(call.arguments[1]).kernel) {
    remember(handles().kernels, call.result(), {.kernel = kernel});
    write_resolve(start, end, kernel->module.get(), kernel.get());
  }
  return CUDA_SUCCESS;
}

int on_query(const HookedCall& call, std::size_t index) {
  const std::int64_t start = begin_quick_call();
  const int result = call.forward();
  const std::int64_t end = clock_ns();
  if (result != CUDA_SUCCESS || end - start < least_load_ns) return result;
  const auto kernel = identify(call.arguments.at(index)).kernel;
  if (kernel && !kernel->was_queried.exchange(true)) write_resolve(start, end, kernel->module.get(), kernel.get());
  return result;
}

ResolvedKernel resolve_kernel(MachineWord handle) {
  static const OwnCall<MachineWord*, MachineWord> function_of("cuKernelGetFunction");
  static const OwnCall<MachineWord*, MachineWord> module_of("cuFuncGetModule");
  const std::int64_t start = begin_cost();
  const KernelHandle known = identify(handle);
  ResolvedKernel resolved{.kernel = known.kernel, .function = handle, .module = known.is_function ? known.owner : 0};
  if (!known.kernel) return resolved;
  if (!known.is_function && function_of(&resolved.function, handle) == CUDA_SUCCESS)
    write_resolve(start, clock_ns(), known.kernel->module.get(), known.kernel.get());
  if (resolved.module == 0 && is_capturing()) module_of(&resolved.module, resolved.function);
  return resolved;
}

}  // namespace cukload::attach
