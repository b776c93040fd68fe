#include "runtime/reclaim/context_fence.hpp"

#include "image/formats/empty_cubin.hpp"
#include "image/target.hpp"
#include "runtime/context.hpp"

#include <string>
#include <string_view>
#include <utility>

namespace cukload::detail {
namespace {

// An empty module takes about 15 us to load, and no device memory.
constexpr std::size_t small_stock = 16;
constexpr std::size_t large_stock = 256;

/// The driver takes about 100 ms to assemble its first PTX, so PTX is only for the GPUs that have no empty cubin.
constexpr int first_arch_without_cubin = 100;
constexpr std::string_view empty_ptx = ".version 8.0\n.target sm_80\n.address_size 64\n";

int arch_of(const Context& context) { return parse_target(context.info().arch).number; }

}  // namespace

CUresult ContextFence::wait() {
  const Driver& cuda = context_.cuda();
  std::unique_lock lock(mutex_);
  if (!modules_.empty()) {
    CUmodule module = modules_.back();
    modules_.pop_back();
    lock.unlock();
    return cuda.cuModuleUnload(module);
  }
  lock.unlock();
  CUdeviceptr scratch = 0;
  if (cuda.cuMemAlloc_v2(&scratch, 1) == CUDA_SUCCESS) return cuda.cuMemFree_v2(scratch);
  // The GPU has no free memory.
  return add_one() ? wait() : cuda.cuCtxSynchronize();
}

bool ContextFence::add_one() {
  if (is_refused_) return false;
  const int arch = arch_of(context_);
  const std::string image = arch < first_arch_without_cubin ? empty_cubin(arch) : std::string(empty_ptx);
  CUmodule module = nullptr;
  const CUresult result = context_.cuda().cuModuleLoadData(&module, image.c_str());
  if (result != CUDA_SUCCESS) {
    is_refused_ = result != CUDA_ERROR_OUT_OF_MEMORY;
    return false;
  }
  const std::scoped_lock lock(mutex_);
  modules_.push_back(module);
  return true;
}

void ContextFence::top_up() {
  if (stock() <= small_stock / 2 && arch_of(context_) < first_arch_without_cubin) fill_to(small_stock);
}

void ContextFence::refill_if_empty() {
  if (stock() > 0 || is_refused_) return;
  const LaunchGate::Closed closed(context_.launch_gate());
  if (add_one()) fill_to(large_stock);
}

/// Stops if the application has launched a kernel by itself, since each further load might then freeze the streams.
void ContextFence::fill_to(std::size_t count) {
  for (bool was_quick = true; was_quick && stock() < count;) {
    const double start_ms = now_ms();
    was_quick = add_one() && (now_ms() - start_ms < longest_idle_call_ms || stock() < 2);
  }
}

std::size_t ContextFence::stock() {
  const std::scoped_lock lock(mutex_);
  return modules_.size();
}

void ContextFence::unload_stock() noexcept {
  const std::scoped_lock lock(mutex_);
  for (CUmodule module : std::exchange(modules_, {})) context_.cuda().cuModuleUnload(module);
}

}  // namespace cukload::detail
