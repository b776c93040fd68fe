#include "runtime/allocation.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

namespace cukload {
namespace detail {
namespace {

class Allocation {
public:
  Allocation(std::shared_ptr<Context> context, std::size_t bytes) : context_(std::move(context)) {
    const Driver& cuda = context_->cuda();
    const Context::Scope scope(*context_);
    const CUresult result =
        context_->fault() != CUDA_SUCCESS ? context_->fault() : cuda.cuMemAlloc_v2(&address_, bytes);
    if (result == CUDA_SUCCESS) return;

    std::string advice;
    std::size_t free = 0;
    std::size_t total = 0;
    if (result == CUDA_ERROR_OUT_OF_MEMORY && cuda.cuMemGetInfo_v2(&free, &total) == CUDA_SUCCESS) {
      advice = fmt::format("{} of {} is free", byte_size(free), byte_size(total));
    }
    context_->fail(result, fmt::format("allocate {} on device {}", byte_size(bytes), context_->info().ordinal), advice);
  }
  Allocation(const Allocation&) = delete;
  Allocation(Allocation&&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  Allocation& operator=(Allocation&&) = delete;
  ~Allocation() {
    context_->release([&cuda = context_->cuda(), address = address_] { cuda.cuMemFree_v2(address); });
  }

  [[nodiscard]] CUdeviceptr address() const noexcept { return address_; }

private:
  std::shared_ptr<Context> context_;
  CUdeviceptr address_ = 0;
};

void require_inside(std::string_view verb, std::size_t bytes, std::size_t offset, std::size_t size) {
  if (offset <= size && bytes <= size - offset) return;
  fail(ErrorCode::bad_argument, "can't {} {} at offset {}: the buffer has {}", verb, counted(bytes, "byte"),
       grouped(offset), counted(size, "byte"));
}

}  // namespace

Memory allocate(const std::shared_ptr<Context>& context, std::size_t bytes) {
  if (bytes == 0) return Access::make<Memory>(context, DeviceAddress{0}, bytes);  // The driver refuses zero.
  const PhaseTimer timer(Phase::allocate);
  const auto allocation = std::make_shared<const Allocation>(context, bytes);
  context->record_first(timer.stop());
  return Access::make<Memory>(std::shared_ptr<Context>(allocation, context.get()), allocation->address(), bytes);
}

void copy_to_device(Context& context, DeviceAddress to, std::span<const std::byte> from) {
  if (from.empty()) return;
  const Context::Scope scope(context);
  const PhaseTimer timer(Phase::upload);
  context.check(context.cuda().cuMemcpyHtoD_v2(to, from.data(), from.size()), "upload");
  // From pageable memory, that call returns once the bytes are staged. A non-blocking stream could overtake them.
  context.check(context.cuda().cuStreamSynchronize(nullptr), "upload");
  context.record_first(timer.stop());
}

}  // namespace detail

void Memory::write(std::span<const std::byte> from, std::size_t offset) const {
  detail::require_inside("write", from.size(), offset, size_bytes());
  if (from.empty()) return;
  context_->synchronize("upload");
  detail::copy_to_device(*context_, address_ + offset, from);
}

void Memory::read(std::span<std::byte> into, std::size_t offset) const {
  detail::require_inside("read", into.size(), offset, size_bytes());
  if (into.empty()) return;
  // The copy alone wouldn't wait for a non-blocking stream.
  const detail::Context::Scope scope(*context_);
  context_->synchronize("download");
  const detail::PhaseTimer timer(Phase::download);
  context_->check(context_->cuda().cuMemcpyDtoH_v2(into.data(), address_ + offset, into.size()), "download");
  context_->record_first(timer.stop());
}

void Memory::require_whole_elements(std::size_t element_size) const {
  if (size_bytes() % element_size == 0) return;
  detail::fail(ErrorCode::bad_argument, "can't view {} as {}-byte elements: that isn't a whole number of them",
               detail::counted(size_bytes(), "byte"), element_size);
}

}  // namespace cukload
