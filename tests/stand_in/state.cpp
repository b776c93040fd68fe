// The stand-in's settings, its record, and the functions that control it.

#include "stand_in/state.hpp"

#include "image/target.hpp"
#include "support/text.hpp"

#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming): ThreadSanitizer's names. They are null without it.
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] void AnnotateIgnoreSyncBegin(const char* file, int line);
[[gnu::weak]] void AnnotateIgnoreSyncEnd(const char* file, int line);
[[gnu::weak]] void AnnotateIgnoreWritesBegin(const char* file, int line);
[[gnu::weak]] void AnnotateIgnoreWritesEnd(const char* file, int line);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

namespace cukload::stand_in {
namespace {

using detail::environment;

thread_local std::string_view call_in_progress;

std::string_view documented_name(std::string_view symbol) { return symbol.substr(0, symbol.find("_v")); }
int number(std::string_view text) { return std::stoi(std::string(text)); }

bool is_fault(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

Effects effects_from_environment() {
  Effects effects{.fault = static_cast<CUresult>(number(environment("CUKLOAD_STAND_IN_FAULT").value_or("0"))),
                  .wait_seconds = static_cast<unsigned>(number(environment("CUKLOAD_STAND_IN_WAIT").value_or("0"))),
                  .print = environment("CUKLOAD_STAND_IN_PRINT").value_or(""),
                  .launch_file = environment("CUKLOAD_STAND_IN_LAUNCHES").value_or(""),
                  .call_file = environment("CUKLOAD_STAND_IN_CALLS").value_or("")};
  if (const auto text = environment("CUKLOAD_STAND_IN_SCRIBBLE")) {
    const auto parts = detail::split(*text, ':');
    effects.scribble = Scribble{.param = static_cast<std::size_t>(number(parts.at(0))),
                                .offset = number(parts.at(1)),
                                .bytes = static_cast<std::size_t>(number(parts.at(2)))};
  }
  return effects;
}

State* state_from_environment() {
  auto* made = new State;
  made->effects = effects_from_environment();
  if (const auto version = environment("CUKLOAD_STAND_IN_VERSION")) made->version = number(*version);
  const std::string devices = environment("CUKLOAD_STAND_IN_DEVICES").value_or("sm_90,sm_90");
  if (devices != "none") {
    for (const std::string_view arch : detail::split(devices, ',')) {
      const auto ordinal = static_cast<int>(made->gpus.size());
      made->gpus.push_back({.arch = detail::parse_target(arch).number, .primary = {.ordinal = ordinal}});
    }
  }
  if (const auto text = environment("CUKLOAD_STAND_IN_FAIL")) {
    const auto parts = detail::split(*text, ':');
    made->failures[std::string(documented_name(parts.at(0)))] = {.result = static_cast<CUresult>(number(parts.at(1))),
                                                                 .skipped = parts.size() > 2 ? number(parts[2]) : 0};
  }
  return made;
}

/// Tests needn't know which of the two launch calls is made.
std::string_view logged_name(std::string_view name) { return name == "cuLaunchKernelEx" ? "cuLaunchKernel" : name; }

/// Notes that an entry point was called, and gives the failure that is due there, if any.
CUresult enter(State& driver, std::string_view name) {
  if (recording) driver.record.entry_points.push_back(name);
  if (!driver.effects.call_file.empty()) append_line(driver.effects.call_file, name);
  auto found = driver.failures.find(logged_name(name));
  if (found == driver.failures.end()) found = driver.failures.find("*");
  if (found == driver.failures.end() || found->second.skipped-- != 0) return CUDA_SUCCESS;
  const CUresult result = found->second.result;
  driver.failures.erase(found);
  driver.record.failed = name;
  if (is_fault(result) && current_context() != nullptr) current_context()->fault = result;
  return result;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it must be ready without a guard at each launch.
std::atomic<bool> recording = environment("CUKLOAD_STAND_IN_RECORD") != "0";

State& state() {
  // Never destroyed: a program's own static destructors may still call in.
  static State* const only = state_from_environment();
  return *only;
}

Lock::Lock() {
  if (AnnotateIgnoreSyncBegin != nullptr) {
    AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);  // It covers reads too.
  }
  state().mutex.lock();
}

Lock::~Lock() {
  state().mutex.unlock();
  if (AnnotateIgnoreSyncBegin != nullptr) {
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
  }
}

CUresult State::misuse(CUresult result, std::string_view what) {
  if (recording) record.misuses.push_back(std::string(call_in_progress).append(": ").append(what));
  return result;
}

void State::note_if_busy(const CUctx_st& context) {
  if (recording && context.queued_kernels > 0) record.unwaited.emplace_back(call_in_progress);
}

void State::release(CUctx_st& context) {
  if (--context.owners > 0) return;
  if (context.fault == CUDA_SUCCESS) run_what_can(*this, &context);
  const auto is_here = [&](const auto& entry) { return entry.second.context == &context; };
  std::size_t left = modules.remove_if([&](const CUmod_st& module) { return module.context == &context; });
  for (auto next = allocations.begin(); next != allocations.end();) {
    const auto [address, allocation] = *next++;
    if (allocation.context != &context) continue;
    free(address);
    left += allocation.is_of_graph ? 0 : 1;
  }
  left += std::erase_if(events, is_here) + std::erase_if(graphs, is_here) + std::erase_if(executables, is_here);
  left += std::erase_if(pinned, is_here);
  for (const auto& queue : queues) {
    if (queue->context != &context) continue;
    queue->pending.clear();
    left += queue->is_created && !queue->is_destroyed ? 1U : 0U;
  }
  queues.remove_if([&](const auto& queue) { return queue->context == &context; });
  captures.remove_if([&](const auto& capture) { return capture->context == &context; });
  // After a fault nothing can be freed by itself.
  if (left > 0 && context.fault == CUDA_SUCCESS)
    misuse(CUDA_SUCCESS, "a context ended with memory, modules or handles in it");
  context = {.ordinal = context.ordinal};
}

void append_line(const std::string& path, std::string_view line) {
  if (std::FILE* file = std::fopen(path.c_str(), "a")) {
    std::fprintf(file, "%s\n", std::string(line).c_str());
    std::fclose(file);
  }
}

CUresult quiet_call(std::string_view name) {
  if (!recording.load(std::memory_order_relaxed)) return CUDA_SUCCESS;
  const Lock lock;
  return enter(state(), name);
}

CUresult call(std::string_view name, const std::function<CUresult(State&)>& body) {
  name = documented_name(name);
  State& driver = state();
  const Lock lock;
  call_in_progress = name;
  if (recording) driver.record.calls.emplace_back(logged_name(name));
  if (const CUresult failure = enter(driver, name); failure != CUDA_SUCCESS) return failure;
  if (!driver.initialised && name != "cuInit" && name != "cuDriverGetVersion") {
    return driver.misuse(CUDA_ERROR_NOT_INITIALIZED, "before cuInit");
  }
  return body(driver);
}

CUresult call_in_context(std::string_view name, const std::function<CUresult(State&, CUctx_st&)>& body) {
  return call(name, [&](State& driver) {
    CUctx_st* context = current_context();
    if (context == nullptr) return driver.misuse(CUDA_ERROR_INVALID_CONTEXT, "no current context");
    if (context->owners == 0) return driver.misuse(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed");
    return context->fault != CUDA_SUCCESS ? context->fault : body(driver, *context);
  });
}

CUresult unsafe_call(std::string_view name, const std::function<CUresult(State&, CUctx_st&)>& body) {
  return call_in_context(name, [&](State& driver, CUctx_st& context) {
    const CUresult refusal = refuse_unsafe_call(driver);
    return refusal != CUDA_SUCCESS ? refusal : body(driver, context);
  });
}

Record record() {
  const Lock lock;
  return state().record;
}

Live live() {
  const Lock lock;
  const auto empty = static_cast<std::size_t>(std::ranges::count_if(state().modules, &CUmod_st::is_empty));
  Live counts{.modules = state().modules.size() - empty, .empty_modules = empty};
  for (const auto& [address, allocation] : state().allocations) {
    if (allocation.is_global || allocation.is_of_graph || allocation.is_leaving) continue;
    ++counts.allocations;
    counts.device_bytes += allocation.size;
  }
  for (const auto& [address, range] : state().pinned) {
    (range.is_registered ? counts.registered_bytes : counts.pinned_bytes) += range.size;
  }
  for (const auto& queue : state().queues) counts.streams += queue->is_created && !queue->is_destroyed ? 1U : 0U;
  counts.events = state().events.size();
  counts.graphs = state().graphs.size() + state().executables.size();
  for (const Gpu& gpu : state().gpus) counts.primary_retains += gpu.primary.owners;
  return counts;
}

void clear() {
  const Lock lock;
  state().record = {};
}

void reset() {
  const Lock lock;
  state().record = {};
  state().failures.clear();
  state().log.clear();
  state().ptx_registers = 32;
  state().device_memory = limit::memory;
  state().pinnable_memory = std::numeric_limits<std::size_t>::max();
  state().lazy_loading.reset();
  state().bodies.clear();
  state().eager = false;
  state().held.clear();
  state().released.notify_all();
  for (Gpu& gpu : state().gpus) {
    gpu.arch = 90;
    gpu.is_prohibited = false;
  }
  recording = true;
}

void fail_next(std::string_view call, int result, int skipped) {
  const Lock lock;
  state().failures[std::string(documented_name(call))] = {.result = static_cast<CUresult>(result), .skipped = skipped};
}

void fault(CUctx_st* context, int result) {
  const Lock lock;
  context->fault = static_cast<CUresult>(result);
}

void set_recording(bool on) {
  const Lock lock;
  recording = on;
}

void set_arch(int ordinal, int arch) {
  const Lock lock;
  state().gpus.at(static_cast<std::size_t>(ordinal)).arch = arch;
}

void prohibit(int ordinal) {
  const Lock lock;
  state().gpus.at(static_cast<std::size_t>(ordinal)).is_prohibited = true;
}

void set_ptx_registers(int registers) {
  const Lock lock;
  state().ptx_registers = registers;
}

void set_device_memory(std::size_t bytes) {
  const Lock lock;
  state().device_memory = bytes;
}

void set_pinnable_memory(std::size_t bytes) {
  const Lock lock;
  state().pinnable_memory = bytes;
}

void set_lazy_loading(bool lazy) {
  const Lock lock;
  state().lazy_loading = lazy;
}

void set_body(std::string_view symbol, std::function<void(const Launch&)> body) {
  const Lock lock;
  state().bodies[std::string(symbol)] = std::move(body);
}

CUctx_st* create_context(int ordinal) {
  const Lock lock;
  state().initialised = true;
  return &state().created_contexts.emplace_back(CUctx_st{.ordinal = ordinal, .owners = 1});
}

void destroy_context(CUctx_st* context) {
  const Lock lock;
  state().release(*context);
}

}  // namespace cukload::stand_in
