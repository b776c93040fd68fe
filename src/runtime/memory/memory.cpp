#include "runtime/graph/recording.hpp"
#include "runtime/memory/allocation.hpp"
#include "runtime/memory/context_memory.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>

namespace cukload {
namespace detail {
namespace {

[[noreturn]] void fail_to_allocate(Context& context, CUresult result, std::size_t bytes) {
  std::string advice;
  std::size_t free = 0;
  std::size_t total = 0;
  if (result == CUDA_ERROR_OUT_OF_MEMORY && context.cuda().cuMemGetInfo_v2(&free, &total) == CUDA_SUCCESS) {
    advice = fmt::format("{} of {} is free", byte_size(free), byte_size(total));
  }
  context.fail(result, fmt::format("allocate {} on device {}", byte_size(bytes), context.info().ordinal), advice);
}

/// A number for this thread that, unlike a thread id, is never reused.
std::uint64_t thread_number() noexcept {
  static std::atomic<std::uint64_t> count = 0;
  thread_local const std::uint64_t number = ++count;
  return number;
}

class Allocation {
public:
  /// With a stream, the memory is allocated and freed in that stream's order.
  Allocation(std::shared_ptr<Context> context, std::shared_ptr<StreamState> stream, std::size_t bytes)
      : context_(std::move(context)), stream_(std::move(stream)), bytes_(bytes) {
    const Driver& cuda = context_->cuda();
    CUresult result = context_->fault();
    if (result == CUDA_SUCCESS) {
      context_->reclaimer().keep_bounded();
      result = context_->reclaimer().with_room([&] {
        return stream_ ? cuda.cuMemAllocAsync(&address_, bytes, stream_->handle())
                       : cuda.cuMemAlloc_v2(&address_, bytes);
      });
    }
    if (stream_ && result == CUDA_ERROR_NOT_SUPPORTED) {
      throw DriverError(ErrorCode::unavailable, result,
                        fmt::format("can't allocate {} in a stream's order: device {} has no memory pools; "
                                    "use Device::allocate",
                                    byte_size(bytes), context_->info().ordinal));
    }
    if (result != CUDA_SUCCESS) fail_to_allocate(*context_, result, bytes);
  }
  Allocation(const Allocation&) = delete;
  Allocation(Allocation&&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  Allocation& operator=(Allocation&&) = delete;
  ~Allocation() {
    if (is_forked_child()) return;
    context_->owners().remove(address_);
    // On another thread, the per-thread handle means a different stream, which isn't ordered after the buffer's work.
    const bool has_stream = stream_ && (stream_->handle() != CU_STREAM_PER_THREAD || thread_ == thread_number());
    if (!has_stream || !context_->memory().free_in_order(stream_->handle(), address_))
      context_->reclaimer().drop_memory(address_, bytes_);
  }

  [[nodiscard]] CUdeviceptr address() const noexcept { return address_; }

private:
  std::shared_ptr<Context> context_;
  std::shared_ptr<StreamState> stream_;
  std::size_t bytes_;
  std::uint64_t thread_ = thread_number();
  CUdeviceptr address_ = 0;
};

Memory make_allocation(const std::shared_ptr<Context>& context, std::shared_ptr<StreamState> stream,
                       std::size_t bytes) {
  if (bytes == 0) return Access::make<Memory>(context, DeviceAddress{0}, bytes);  // The driver refuses zero.
  const auto allocation = std::make_shared<const Allocation>(context, std::move(stream), bytes);
  context->owners().add(allocation->address(), bytes, allocation);
  return Access::make<Memory>(std::shared_ptr<Context>(allocation, context.get()), allocation->address(), bytes);
}

}  // namespace

std::size_t bytes_to_allocate(std::size_t count, std::size_t element_size) {
  if (count > std::numeric_limits<std::size_t>::max() / element_size) {
    fail(ErrorCode::out_of_memory, "can't allocate {} of {} each: the size overflows. Was the count negative?",
         counted(count, "element"), counted(element_size, "byte"));
  }
  return count * element_size;
}

void require_inside(std::string_view verb, std::size_t bytes, std::size_t offset, std::size_t size) {
  if (offset <= size && bytes <= size - offset) return;
  fail(ErrorCode::bad_argument, "can't {} {} at offset {}: the buffer has {}", verb, counted(bytes, "byte"),
       grouped(offset), counted(size, "byte"));
}

Memory allocate(const std::shared_ptr<Context>& context, std::size_t bytes) {
  const Context::CaptureSafeScope scope(*context);
  const PhaseTimer timer(Phase::allocate);
  Memory memory = make_allocation(context, nullptr, bytes);
  if (bytes != 0) context->record_first(timer.stop());
  return memory;
}

Memory allocate(const std::shared_ptr<StreamState>& stream, std::size_t bytes) {
  const std::shared_ptr<Context>& context = stream->context();
  const Context::CaptureSafeScope scope(*context);
  if (is_capturing(*context, stream->handle())) {
    fail(ErrorCode::bad_capture,
         "can't allocate {} in a stream's order while it is being recorded: the memory would exist only during a "
         "replay. Use Device::allocate, or allocate before the recording",
         byte_size(bytes));
  }
  return make_allocation(context, stream, bytes);
}

Memory view_foreign(const std::shared_ptr<Context>& context, DeviceAddress address, std::size_t bytes) {
  if (bytes == 0) return Access::make<Memory>(context, address, bytes);
  const Context::Scope scope(*context);
  unsigned type = 0;
  CUdeviceptr start = 0;
  std::size_t size = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, 3> values{&type, &start, &size};
  if (address != 0) {
    context->check(context->cuda().cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), address),
                   "look up a device address");
  }
  if (type == 0) {
    fail(ErrorCode::bad_argument,
         "can't view {} at {:#x}: the driver knows no memory there. For host memory, use Device::upload",
         counted(bytes, "byte"), address);
  }
  if (size != 0) require_inside("view", bytes, address - start, size);
  return Access::make<Memory>(context, address, bytes);
}

void upload_privately(Context& context, DeviceAddress to, std::span<const std::byte> from) {
  if (from.empty()) return;
  const Context::CaptureSafeScope scope(context);
  const PhaseTimer timer(Phase::upload);
  CUstream stream = context.memory().private_stream();
  if (!context.memory().stager().upload(to, from, stream)) {
    context.check(context.cuda().cuMemcpyHtoDAsync_v2(to, from.data(), from.size(), stream), "upload");
    context.check(context.cuda().cuStreamSynchronize(stream), "upload");
  }
  context.record_first(timer.stop());
}

}  // namespace detail

void Memory::write(std::span<const std::byte> from, std::size_t offset) const {
  detail::require_inside("write", from.size(), offset, size_bytes());
  if (from.empty()) return;
  const detail::Context::CaptureSafeScope scope(*context_);
  const detail::RecordingGate::Wait gate(context_->recordings(), "upload");
  context_->synchronize("upload", gate);
  // Work on the default stream would invalidate the capture of any stream that synchronises with the default stream.
  if (!gate.is_alone()) {
    detail::upload_privately(*context_, address_ + offset, from);
    return;
  }
  context_->timing_first(Phase::upload, [&] {
    if (context_->memory().stager().upload(address_ + offset, from, nullptr)) return;
    context_->check(context_->cuda().cuMemcpyHtoD_v2(address_ + offset, from.data(), from.size()), "upload");
    // From pageable memory, cuMemcpyHtoD returns once the bytes are staged. A non-blocking stream could overtake them.
    context_->check(context_->cuda().cuStreamSynchronize(nullptr), "upload");
  });
}

void Memory::read(std::span<std::byte> into, std::size_t offset) const {
  detail::require_inside("read", into.size(), offset, size_bytes());
  if (into.empty()) return;
  const detail::Context::CaptureSafeScope scope(*context_);
  const detail::RecordingGate::Wait gate(context_->recordings(), "download");
  // The copy alone wouldn't wait for a non-blocking stream.
  context_->synchronize("download", gate);
  context_->timing_first(Phase::download, [&] {
    const detail::Driver& cuda = context_->cuda();
    CUstream stream = gate.is_alone() ? nullptr : context_->memory().private_stream();
    if (context_->memory().stager().download(into, address_ + offset, stream)) return;
    if (gate.is_alone()) {
      context_->check(cuda.cuMemcpyDtoH_v2(into.data(), address_ + offset, into.size()), "download");
      return;
    }
    context_->check(cuda.cuMemcpyDtoHAsync_v2(into.data(), address_ + offset, into.size(), stream), "download");
    context_->check(cuda.cuStreamSynchronize(stream), "download");
  });
}

Memory Memory::view_elements(std::size_t first, std::size_t count, std::size_t element_size) const {
  const std::size_t size = size_bytes() / element_size;
  if (first > size || count > size - first) {
    const std::string_view unit = element_size == 1 ? "byte" : "element";
    detail::fail(ErrorCode::bad_argument, "can't view {} from index {} on: the buffer has {}",
                 detail::counted(count, unit), detail::grouped(first), detail::counted(size, unit));
  }
  return {context_, native() + first * element_size, count * element_size};
}

void Memory::require_whole_elements(std::size_t element_size) const {
  if (size_bytes() % element_size == 0) return;
  detail::fail(ErrorCode::bad_argument, "can't view {} as {}-byte elements: that isn't a whole number of them",
               detail::counted(size_bytes(), "byte"), element_size);
}

}  // namespace cukload
