// The stand-in's settings, its record, and the functions that control it.

#include "stand_in/state.hpp"

#include "image/target.hpp"
#include "support/text.hpp"

namespace cukload::stand_in {
namespace {

using detail::environment;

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
                  .launch_file = environment("CUKLOAD_STAND_IN_LAUNCHES").value_or("")};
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
  const std::string devices = environment("CUKLOAD_STAND_IN_DEVICES").value_or("sm_90,sm_90");
  if (devices != "none") {
    for (const std::string_view arch : detail::split(devices, ',')) {
      const auto ordinal = static_cast<int>(made->gpus.size());
      made->gpus.push_back({.arch = detail::parse_target(arch).number, .primary = {.ordinal = ordinal}});
    }
  }
  if (const auto text = environment("CUKLOAD_STAND_IN_FAIL")) {
    const auto parts = detail::split(*text, ':');
    made->failures[std::string(documented_name(parts.at(0)))] = {.result = static_cast<CUresult>(number(parts.at(1)))};
  }
  return made;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it must be ready without a guard at each launch.
std::atomic<bool> recording = environment("CUKLOAD_STAND_IN_RECORD") != "0";

State& state() {
  // Never destroyed: a program's own static destructors may still call in.
  static State* const only = state_from_environment();
  return *only;
}

CUresult State::misuse(CUresult result, std::string_view what) {
  if (recording) record.misuses.push_back((record.calls.empty() ? "" : record.calls.back() + ": ").append(what));
  return result;
}

void State::note_if_busy(const CUctx_st& context) {
  if (recording && !context.busy_streams.empty()) record.unwaited.push_back(record.calls.back());
}

void State::release(CUctx_st& context) {
  if (--context.owners > 0) return;
  std::size_t left = modules.remove_if([&](const CUmod_st& module) { return module.context == &context; });
  for (auto next = allocations.begin(); next != allocations.end();) {
    const auto [address, allocation] = *next++;
    if (allocation.context != &context) continue;
    free(address);
    ++left;
  }
  // After a fault nothing can be freed by itself.
  if (left > 0 && context.fault == CUDA_SUCCESS) misuse(CUDA_SUCCESS, "a context ended with memory or modules in it");
  context = {.ordinal = context.ordinal};
}

CUresult call(std::string_view name, const std::function<CUresult(State&)>& body) {
  name = documented_name(name);
  State& driver = state();
  const std::scoped_lock lock(driver.mutex);
  if (recording) driver.record.calls.emplace_back(name);
  if (const auto found = driver.failures.find(name); found != driver.failures.end() && found->second.skipped-- == 0) {
    const CUresult result = found->second.result;
    driver.failures.erase(found);
    if (is_fault(result) && current_context() != nullptr) current_context()->fault = result;
    return result;
  }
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

Record record() {
  const std::scoped_lock lock(state().mutex);
  return state().record;
}

Live live() {
  const std::scoped_lock lock(state().mutex);
  Live counts{.modules = state().modules.size()};
  for (const auto& [address, allocation] : state().allocations) counts.allocations += allocation.is_global ? 0 : 1;
  for (const Gpu& gpu : state().gpus) counts.primary_retains += gpu.primary.owners;
  return counts;
}

void clear() {
  const std::scoped_lock lock(state().mutex);
  state().record = {};
}

void reset() {
  const std::scoped_lock lock(state().mutex);
  state().record = {};
  state().failures.clear();
  state().ptx_registers = 32;
  for (Gpu& gpu : state().gpus) gpu.arch = 90;
  recording = true;
}

void fail_next(std::string_view call, int result, int skipped) {
  const std::scoped_lock lock(state().mutex);
  state().failures[std::string(documented_name(call))] = {.result = static_cast<CUresult>(result), .skipped = skipped};
}

void fault(CUctx_st* context, int result) {
  const std::scoped_lock lock(state().mutex);
  context->fault = static_cast<CUresult>(result);
}

void set_recording(bool on) {
  const std::scoped_lock lock(state().mutex);
  recording = on;
}

void set_arch(int ordinal, int arch) {
  const std::scoped_lock lock(state().mutex);
  state().gpus.at(static_cast<std::size_t>(ordinal)).arch = arch;
}

void set_ptx_registers(int registers) {
  const std::scoped_lock lock(state().mutex);
  state().ptx_registers = registers;
}

CUctx_st* create_context(int ordinal) {
  const std::scoped_lock lock(state().mutex);
  state().initialised = true;
  return &state().created_contexts.emplace_back(CUctx_st{.ordinal = ordinal, .owners = 1});
}

void destroy_context(CUctx_st* context) {
  const std::scoped_lock lock(state().mutex);
  state().release(*context);
}

}  // namespace cukload::stand_in
