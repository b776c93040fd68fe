#include <cukload/device.hpp>
#include <cukload/error.hpp>

#include "compile/inputs/input_file.hpp"
#include "compile/inputs/input_state.hpp"
#include "runtime/load_batch.hpp"
#include "runtime/memory/allocation.hpp"
#include "runtime/module_set.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <limits>

namespace cukload {
namespace {

CompileOptions for_gpu(CompileOptions options, const DeviceInfo& gpu) {
  if (options.gpu.empty()) options.gpu = gpu.arch;
  return options;
}

struct InputLoader {
  std::shared_ptr<detail::Context> context;
  Compiler compiler;
  CompileOptions options;

  [[nodiscard]] std::shared_ptr<detail::ModuleState> load(const Input& content) const {
    const auto load_image = [this](const Image& image) {
      return std::make_shared<detail::ModuleState>(context, image);
    };
    const auto* image = std::get_if<Image>(&detail::Access::state(content)->value);
    if (image == nullptr || !options.link.empty()) return load_image(compiler.compile(content, options));

    const Image member = image->select(context->info().arch);
    const Image built = compiler.compile(member, options);
    try {
      return load_image(built);
    } catch (const DriverError& error) {
      // A driver older than the toolkit refuses the toolkit's cubins, but may still assemble the PTX itself.
      const bool is_refusal = error.code() == ErrorCode::bad_image || error.code() == ErrorCode::wrong_target;
      if (!is_refusal || built.format() == member.format()) throw;
      return load_image(member);
    }
  }
};

Module load_binary(const InputLoader& loader, const Binary& binary, const detail::PhaseTimer& timer) {
  if (!loader.options.link.empty() || detail::is_relocatable(binary)) {
    return detail::Access::make<Module>(loader.load(detail::whole_input(binary)));
  }
  const std::string& gpu = loader.context->info().arch;
  const auto load = [loader, binary](const detail::MemberLocation& at) {
    return loader.load(detail::input_at(binary, at));
  };
  const auto only = detail::catalog_of(binary, gpu).only_location(binary);
  Costs costs = loader.context->costs();
  detail::add_cost(costs, timer.stop());
  auto set = std::make_shared<detail::ModuleSet>(binary, gpu, load, std::move(costs));
  if (only) set->load_sole(*only);
  return detail::Access::make<Module>(std::move(set));
}

}  // namespace

Device::Device(std::shared_ptr<detail::Context> context, Compiler compiler) noexcept
    : context_(std::move(context)), compiler_(std::move(compiler)) {}

Device::Device() : Device(0) {}

Device::Device(int ordinal, Compiler compiler) : Device(detail::Context::primary(ordinal), std::move(compiler)) {}

Device Device::borrow(CUctx_st* context, Compiler compiler) {
  return {detail::Context::borrow(context), std::move(compiler)};
}

Module Device::load(const Input& input, const CompileOptions& options) const {
  const InputLoader loader{.context = context_, .compiler = compiler_, .options = for_gpu(options, info())};
  const auto* path = std::get_if<std::filesystem::path>(&detail::Access::state(input)->value);
  if (path == nullptr) return detail::Access::make<Module>(loader.load(input));

  const detail::PhaseTimer timer(Phase::read);
  const std::variant<Input, Binary> opened = detail::open_input(path->string(), detail::FileBytes::open(*path), timer);
  if (const auto* binary = std::get_if<Binary>(&opened)) return load_binary(loader, *binary, timer);
  return detail::Access::make<Module>(loader.load(std::get<Input>(opened)));
}

std::vector<Module> Device::load_all(const std::vector<CompileJob>& jobs) const {
  detail::refuse_forked_child();
  std::vector<PendingImage> pending;
  pending.reserve(jobs.size());
  for (const CompileJob& job : jobs)
    pending.push_back(compiler_.compile_async(job.input, for_gpu(job.options, info())));
  std::vector<Image> images;
  images.reserve(jobs.size());
  for (const PendingImage& each : pending) {
    // A fatbin's PTX is assembled now, and not while the streams wait.
    const Image image = each.get();
    const bool is_fatbin = image.format() == ImageFormat::fatbin;
    images.push_back(is_fatbin ? compiler_.compile(image.select(info().arch), for_gpu({}, info())) : image);
  }

  std::vector<Module> modules;
  if (images.empty()) return modules;
  detail::LoadBatch batch(context_);
  for (const Image& image : images) modules.push_back(detail::Access::make<Module>(batch.load(image)));
  return modules;
}

Memory Device::allocate_elements(std::size_t count, std::size_t element_size) const {
  return detail::allocate(context_, detail::bytes_to_allocate(count, element_size));
}

Memory Device::view_elements(DeviceAddress address, std::size_t count, std::size_t element_size) const {
  if (count > std::numeric_limits<std::size_t>::max() / element_size) {
    detail::fail(ErrorCode::bad_argument, "can't view {} of {} each: the size overflows. Was the count negative?",
                 detail::counted(count, "element"), detail::counted(element_size, "byte"));
  }
  return detail::view_foreign(context_, address, count * element_size);
}

Memory Device::upload_bytes(std::span<const std::byte> bytes) const {
  Memory memory = detail::allocate(context_, bytes.size());
  detail::upload_privately(*context_, memory.native(), bytes);
  return memory;
}

void Device::synchronize() const { context_->synchronize("wait for the GPU"); }
const DeviceInfo& Device::info() const noexcept { return context_->info(); }

Costs Device::costs() const {
  Costs costs = context_->costs();
  detail::add_costs(costs, context_->first_uses());
  return costs;
}

CUctx_st* Device::native() const noexcept { return context_->handle(); }

CurrentContext::CurrentContext(const Device& device) : context_(detail::Access::context(device)) {
  detail::refuse_forked_child();
  context_->check(context_->cuda().cuCtxPushCurrent_v2(context_->handle()), "make the context current");
}

CurrentContext::~CurrentContext() {
  CUcontext popped = nullptr;
  if (!detail::is_forked_child()) context_->cuda().cuCtxPopCurrent_v2(&popped);
}

}  // namespace cukload
