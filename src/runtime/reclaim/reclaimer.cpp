#include "runtime/reclaim/reclaimer.hpp"

#include "runtime/context.hpp"
#include "runtime/memory/context_memory.hpp"
#include "support/os/threads.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

// Less than this isn't worth a wait of its own.
constexpr std::size_t due_bytes = std::size_t{64} << 20U;
constexpr std::size_t due_buffers = 1024;
constexpr std::size_t due_modules = 256;

/// Dropped memory may take this fraction of the GPU's memory before an allocation waits for it.
constexpr std::size_t memory_share = 16;

}  // namespace

template <class Handle>
std::optional<Handle> Reclaimer::DroppedList<Handle>::take_before(Mark mark) {
  if (items.empty() || items.front().mark > mark) return std::nullopt;
  const Item item = items.front();
  items.pop_front();
  bytes -= item.bytes;
  return item.handle;
}

Reclaimer::~Reclaimer() {
  if (thread_.joinable()) thread_.join();
  const Driver& cuda = context_.cuda();
  context_.release_now([&] {
    // For memory from the driver's pool, cuMemFree itself waits for nothing.
    if (!memory_.items.empty()) std::ignore = context_.fence().wait();
    for (const auto& item : memory_.items) cuda.cuMemFree_v2(item.handle);
    for (const auto& item : modules_.items) cuda.cuModuleUnload(item.handle);
  });
}

void Reclaimer::drop_memory(CUdeviceptr address, std::size_t bytes) noexcept { drop(memory_, address, bytes); }

void Reclaimer::drop_module(CUmodule module, std::size_t bytes) noexcept { drop(modules_, module, bytes); }

template <class Handle>
void Reclaimer::drop(DroppedList<Handle>& list, Handle handle, std::size_t bytes) noexcept {
  if (is_forked_child()) return;
  try {
    const std::scoped_lock lock(mutex_);
    list.items.push_back({.handle = handle, .bytes = bytes, .mark = ++drops_});
    list.bytes += bytes;
    if (is_running_ || !(is_memory_due() || are_modules_due())) return;
    if (thread_.joinable()) thread_.join();
    thread_ = start_thread_without_signals([this] { release_while_due(); });
    is_running_ = true;
  } catch (...) {  // NOLINT(bugprone-empty-catch): without a thread, the next wait or drop releases the resource.
  }
}

bool Reclaimer::is_memory_due() const noexcept {
  return memory_.bytes >= due_bytes || memory_.items.size() >= due_buffers;
}

bool Reclaimer::are_modules_due() const noexcept {
  return modules_.bytes >= due_bytes || modules_.items.size() >= due_modules;
}

void Reclaimer::release_while_due() noexcept {
  std::unique_lock lock(mutex_);
  for (bool has_succeeded = true; has_succeeded && (is_memory_due() || are_modules_due());) {
    const bool must_unload = are_modules_due();
    lock.unlock();
    has_succeeded = false;
    context_.release_now([&] {
      context_.fence().refill_if_empty();
      const bool was_idle = wait_and_free();
      if (was_idle || must_unload) {
        const LaunchGate::Closed closed(context_.launch_gate());
        unload_modules(!must_unload);
        if (was_idle) context_.fence().top_up();
      }
      has_succeeded = true;
    });
    lock.lock();
  }
  is_running_ = false;
}

bool Reclaimer::wait_and_free() {
  const Mark before = mark();
  const double start_ms = now_ms();
  context_.check(context_.fence().wait(), "release dropped memory");
  const bool was_idle = now_ms() - start_ms < longest_idle_call_ms;
  free_memory_before(before);
  return was_idle;
}

void Reclaimer::free_memory_before(Mark mark) {
  if (freed_.load() >= mark) return;
  const Driver& cuda = context_.cuda();
  const std::scoped_lock freeing(freeing_);
  CUstream stream = nullptr;
  for (std::unique_lock lock(mutex_); !memory_.items.empty() && memory_.items.front().mark <= mark; lock.lock()) {
    if (stream == nullptr) stream = context_.memory().private_stream();
    const CUdeviceptr address = memory_.take_before(mark).value_or(0);
    lock.unlock();
    // cuMemFree would freeze every stream until the work that was queued after the wait has ended too.
    if (cuda.cuMemFreeAsync(address, stream) != CUDA_SUCCESS) cuda.cuMemFree_v2(address);
  }
  if (stream != nullptr) context_.check(cuda.cuStreamSynchronize(stream), "free dropped memory");
  freed_ = std::max(freed_.load(), mark);
}

void Reclaimer::unload_modules_if_idle() {
  if (const std::scoped_lock lock(mutex_); modules_.items.empty()) return;
  if (const LaunchGate::Closed closed(context_.launch_gate(), std::try_to_lock); closed.holds()) unload_modules(true);
}

/// cuModuleUnload waits for the work that may use the module.
void Reclaimer::unload_modules(bool stops_if_busy) {
  // Even on an idle GPU, a module with large variables takes a while to unload.
  constexpr double longest_unload_ms = 10 * longest_idle_call_ms;
  const Mark before = mark();
  for (std::unique_lock lock(mutex_); const std::optional<CUmodule> module = modules_.take_before(before);
       lock.lock()) {
    lock.unlock();
    const double start_ms = now_ms();
    std::ignore = context_.cuda().cuModuleUnload(*module);
    if (stops_if_busy && now_ms() - start_ms > longest_unload_ms) return;
  }
}

void Reclaimer::keep_bounded() {
  if (const std::scoped_lock lock(mutex_); memory_.bytes <= context_.info().memory_bytes / memory_share) return;
  wait_and_free();
}

CUresult Reclaimer::with_room(const std::function<CUresult()>& call) {
  const Mark freed_before = freed_.load();
  const CUresult result = call();
  if (result != CUDA_ERROR_OUT_OF_MEMORY) return result;
  if (const std::scoped_lock lock(mutex_); freed_before == mark() && modules_.items.empty() && !is_running_)
    return result;
  wait_and_free();
  const LaunchGate::Closed closed(context_.launch_gate());
  unload_modules(false);
  return call();
}

}  // namespace cukload::detail
