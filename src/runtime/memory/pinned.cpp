#include <cukload/device.hpp>
#include <cukload/pinned.hpp>

#include "runtime/memory/allocation.hpp"
#include "runtime/memory/context_memory.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload {
namespace detail {
namespace {

class PoolBlock final : public PinnedBlock {
public:
  PoolBlock(std::shared_ptr<PinnedPoolState> pool, std::size_t bytes)
      : PinnedBlock(pool->take(bytes)), pool_(std::move(pool)) {}
  PoolBlock(const PoolBlock&) = delete;
  PoolBlock(PoolBlock&&) = delete;
  PoolBlock& operator=(const PoolBlock&) = delete;
  PoolBlock& operator=(PoolBlock&&) = delete;
  ~PoolBlock() override { pool_->give_back(slot()); }

private:
  std::shared_ptr<PinnedPoolState> pool_;
};

/// A block of the application's own memory, pinned by registering it.
class RegisteredBlock final : public PinnedBlock {
public:
  RegisteredBlock(std::shared_ptr<Context> context, std::unique_ptr<Slab> slab) noexcept
      : PinnedBlock(slab->slots().front()), context_(std::move(context)), slab_(std::move(slab)) {}
  RegisteredBlock(const RegisteredBlock&) = delete;
  RegisteredBlock(RegisteredBlock&&) = delete;
  RegisteredBlock& operator=(const RegisteredBlock&) = delete;
  RegisteredBlock& operator=(RegisteredBlock&&) = delete;
  ~RegisteredBlock() override {
    if (is_forked_child()) return;
    slab_->unregister_addresses();
    const auto unregister = [slab = slab_] {
      slab->destroy_events();
      slab->context().cuda().cuMemHostUnregister(slab->memory().data());
    };
    // Unregister at once if possible, because the application is about to free the memory or pin it again.
    try {
      slot().uses.wait(*context_);
      context_->release_now(unregister);
    } catch (...) {
      context_->release(unregister);
    }
  }

private:
  std::shared_ptr<Context> context_;
  std::shared_ptr<Slab> slab_;
};

struct OwnPool {
  OwnPool(std::shared_ptr<Context> owner, std::size_t max_bytes)
      : context(std::move(owner)), state(*context, max_bytes) {}

  std::shared_ptr<Context> context;
  PinnedPoolState state;
};

std::shared_ptr<PinnedPoolState> make_pool(const std::shared_ptr<Context>& context, std::size_t max_bytes) {
  if (max_bytes == 0)
    fail(ErrorCode::bad_option, "can't make a pinned pool with a max_bytes of 0: it could hold nothing");
  const auto pool = std::make_shared<OwnPool>(context, max_bytes);
  return {pool, &pool->state};
}

}  // namespace
}  // namespace detail

void PinnedMemory::used_by(const Stream& stream) const {
  if (!block_) return;
  const auto& state = detail::Access::state(stream);
  const detail::Context::Scope scope(*state->context());
  detail::note_use(block_->slot(), state);
}

PinnedMemory PinnedMemory::pin_bytes(const Device& device, std::span<std::byte> memory) {
  if (memory.empty()) return {};
  const auto& context = detail::Access::context(device);
  const detail::Context::CaptureSafeScope scope(*context);
  const CUresult result =
      context->cuda().cuMemHostRegister_v2(memory.data(), memory.size(), CU_MEMHOSTREGISTER_PORTABLE);
  if (result != CUDA_SUCCESS) {
    const bool is_unsuitable = result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_OPERATING_SYSTEM ||
                               result == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    context->fail(result, fmt::format("pin {} of host memory", detail::byte_size(memory.size())),
                  is_unsuitable ? "it must be writable, and no part of it may be pinned already" : "");
  }
  auto block = std::make_shared<detail::RegisteredBlock>(
      context, std::make_unique<detail::Slab>(*context, memory, memory.size()));
  detail::register_block(block);
  return {std::move(block), memory};
}

PinnedPool::PinnedPool(std::shared_ptr<detail::PinnedPoolState> state) noexcept : state_(std::move(state)) {}

PinnedPool::PinnedPool(const Device& device, const PinnedPoolOptions& options)
    : PinnedPool(detail::make_pool(detail::Access::context(device), options.max_bytes)) {}

PinnedPool PinnedPool::of(const Device& device) {
  const auto& context = detail::Access::context(device);
  return PinnedPool(std::shared_ptr<detail::PinnedPoolState>(context, &context->memory().pool()));
}

PinnedMemory PinnedPool::allocate_elements(std::size_t count, std::size_t element_size) const {
  const std::size_t bytes = detail::bytes_to_allocate(count, element_size);
  if (bytes == 0) return {};
  std::shared_ptr<detail::PinnedBlock> block = std::make_shared<detail::PoolBlock>(state_, bytes);
  detail::register_block(block);
  const std::span<std::byte> memory = block->slot().bytes.first(bytes);
  return detail::Access::make<PinnedMemory>(std::move(block), memory);
}

PinnedPoolUsage PinnedPool::usage() const { return state_->usage(); }
void PinnedPool::trim() const { state_->trim(); }

}  // namespace cukload
