#include <cukload/device.hpp>

#include "runtime/allocation.hpp"
#include "runtime/module_state.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <limits>

namespace cukload {
namespace {

CompileOptions for_gpu(CompileOptions options, const DeviceInfo& gpu) {
  if (options.gpu.empty()) options.gpu = gpu.arch;
  return options;
}

}  // namespace

Device::Device(std::shared_ptr<detail::Context> context, Compiler compiler) noexcept
    : context_(std::move(context)), compiler_(std::move(compiler)) {}

Device::Device() : Device(0) {}

Device::Device(int ordinal, Compiler compiler) : Device(detail::Context::primary(ordinal), std::move(compiler)) {}

Device Device::borrow(CUctx_st* context, Compiler compiler) {
  return {detail::Context::borrow(context), std::move(compiler)};
}

Module Device::load(const std::filesystem::path& path, const CompileOptions& options) const {
  return load(compiler_.load(path, for_gpu(options, info())));
}

Module Device::load(const Source& source, const CompileOptions& options) const {
  return load(compiler_.compile(source, for_gpu(options, info())));
}

Module Device::load(const Image& image) const {
  return detail::Access::make<Module>(std::make_shared<detail::ModuleState>(context_, image));
}

Memory Device::allocate_elements(std::size_t count, std::size_t element_size) const {
  if (count > std::numeric_limits<std::size_t>::max() / element_size) {
    detail::fail(ErrorCode::out_of_memory, "can't allocate {} of {} each: the size overflows. Was the count negative?",
                 detail::counted(count, "element"), detail::counted(element_size, "byte"));
  }
  return detail::allocate(context_, count * element_size);
}

Memory Device::upload_bytes(std::span<const std::byte> bytes) const {
  Memory memory = detail::allocate(context_, bytes.size());
  detail::copy_to_device(*context_, memory.native(), bytes);
  return memory;
}

void Device::synchronize() const { context_->synchronize("wait for the GPU"); }
const DeviceInfo& Device::info() const noexcept { return context_->info(); }

Costs Device::costs() const {
  Costs costs = context_->costs();
  costs.add(context_->first_uses());
  return costs;
}

CUctx_st* Device::native() const noexcept { return context_->handle(); }

}  // namespace cukload
