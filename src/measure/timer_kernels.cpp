#include "measure/timer_kernels.hpp"

#include <array>
#include <atomic>

namespace cukload::detail {
namespace {

constexpr unsigned evict_threads = 512;
constexpr std::size_t evict_block_bytes = std::size_t{evict_threads} * 16;
/// L2 doesn't replace strictly the oldest line, so reading just L2's size would leave some old lines behind.
constexpr std::size_t cache_sizes_read = 2;

constexpr const char* ptx = R"(
.version 7.0
.target sm_52
.address_size 64

.visible .entry cukload_empty()
{
  ret;
}

.visible .entry cukload_block(.param .u64 gate, .param .u32 ticket)
{
  .reg .pred %go, %wait;
  .reg .u32 %ticket, %opened;
  .reg .u64 %gate, %end, %now;
  ld.param.u64 %gate, [gate];
  ld.param.u32 %ticket, [ticket];
  mov.u64 %end, %globaltimer;
  add.u64 %end, %end, 1000000000;
again:
  ld.volatile.global.u32 %opened, [%gate];
  setp.ge.u32 %go, %opened, %ticket;
  @%go bra done;
  mov.u64 %now, %globaltimer;
  setp.lt.u64 %wait, %now, %end;
  @%wait bra again;
  st.volatile.global.u32 [%gate+4], %ticket;
done:
  ret;
}

.visible .entry cukload_evict(.param .u64 filler)
{
  .reg .pred %rare;
  .reg .u32 %block, %threads, %index, %a, %b, %c, %d;
  .reg .u64 %address;
  ld.param.u64 %address, [filler];
  mov.u32 %block, %ctaid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %index, %tid.x;
  mad.lo.u32 %index, %block, %threads, %index;
  mad.wide.u32 %address, %index, 16, %address;
  ld.global.cg.v4.u32 {%a, %b, %c, %d}, [%address];
  // A load whose value can't matter would be left out.
  xor.b32 %a, %a, %b;
  xor.b32 %c, %c, %d;
  xor.b32 %a, %a, %c;
  setp.eq.u32 %rare, %a, 0x9e3779b9;
  @%rare st.global.u32 [%address], %index;
  ret;
}
)";

std::size_t l2_bytes(Context& context) {
  return static_cast<std::size_t>(context.device_attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, "read the size of L2"));
}

}  // namespace

TimerKernels::TimerKernels(std::shared_ptr<Context> context, bool evicts) : context_(std::move(context)) {
  try {
    acquire(evicts);
  } catch (...) {
    release();
    throw;
  }
}

TimerKernels::~TimerKernels() { release(); }

void TimerKernels::acquire(bool evicts) {
  const Context::CaptureSafeScope scope(*context_);
  const Driver& cuda = context_->cuda();
  constexpr std::string_view action = "load the timer's kernels";
  context_->check(cuda.cuModuleLoadDataEx(&module_, ptx, 0, nullptr, nullptr), action);
  context_->check(cuda.cuModuleGetFunction(&block_, module_, "cukload_block"), action);
  context_->check(cuda.cuModuleGetFunction(&evict_, module_, "cukload_evict"), action);
  context_->check(cuda.cuModuleGetFunction(&empty_, module_, "cukload_empty"), action);

  // Addressing is unified, so the GPU knows this memory by the host's address.
  void* gate = nullptr;
  context_->check(cuda.cuMemHostAlloc(&gate, sizeof(BlockingFlags), CU_MEMHOSTALLOC_DEVICEMAP),
                  "pin the timer's memory");
  flags_ = static_cast<BlockingFlags*>(gate);
  *flags_ = {};

  filler_blocks_ = evicts ? static_cast<unsigned>(cache_sizes_read * l2_bytes(*context_) / evict_block_bytes) : 0;
  if (filler_blocks_ == 0) return;
  if (const CUresult result = cuda.cuMemAlloc_v2(&filler_, filler_blocks_ * evict_block_bytes);
      result != CUDA_SUCCESS) {
    context_->fail(result, "allocate twice the size of L2, to evict it",
                   result == CUDA_ERROR_OUT_OF_MEMORY ? "free some memory, or time with a warm cache" : "");
  }
}

void TimerKernels::release() noexcept {
  const Driver* cuda = &context_->cuda();
  if (flags_ != nullptr) {
    unblock();
    context_->release_by_driver([cuda, gate = flags_] { return cuda->cuMemFreeHost(gate); });
  }
  if (filler_ != 0) context_->release_by_driver([cuda, filler = filler_] { return cuda->cuMemFree_v2(filler); });
  if (module_ != nullptr) context_->release_by_driver([cuda, code = module_] { return cuda->cuModuleUnload(code); });
}

void TimerKernels::launch(CUfunction function, unsigned blocks, unsigned threads, CUstream stream, void** arguments) {
  context_->check(context_->cuda().cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr),
                  "time the work");
}

void TimerKernels::evict(CUstream stream) {
  std::array<void*, 1> arguments{&filler_};
  if (filler_blocks_ != 0) launch(evict_, filler_blocks_, evict_threads, stream, arguments.data());
}

void TimerKernels::launch_empty(CUstream stream) { launch(empty_, 1, 1, stream, nullptr); }

void TimerKernels::block(CUstream stream) {
  ++ticket_;
  std::array<void*, 2> arguments{static_cast<void*>(&flags_), &ticket_};
  launch(block_, 1, 1, stream, arguments.data());
}

void TimerKernels::unblock() noexcept { std::atomic_ref(flags_->opened).store(ticket_); }

bool TimerKernels::take_expiry() noexcept { return std::atomic_ref(flags_->expired).exchange(0) != 0; }

}  // namespace cukload::detail
