#include "run/prepare.hpp"

#include "compile/signatures/struct_layouts.hpp"
#include "image/driver_fit.hpp"
#include "image/image_state.hpp"
#include "image/target.hpp"
#include "output/outputs.hpp"
#include "run/triton.hpp"
#include "setup/compiling.hpp"
#include "setup/gpu_arch.hpp"
#include "setup/input_file.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

namespace cukload::cli {
namespace {

/// What the GPU would load. With no GPU, a fatbin's first member stands for them all.
Image loadable(const Image& image, const Options& options, const std::optional<DeviceInfo>& gpu) {
  const auto& targets = options.compile.targets;
  if (gpu && !image.origin().target.empty() && targets.size() == 1 &&
      !runs_on(detail::parse_target(targets.front()), detail::parse_target(gpu->arch).number)) {
    detail::fail(ErrorCode::wrong_target, "code for {} doesn't run on this {} GPU; leave out -arch", targets.front(),
                 gpu->arch);
  }
  if (gpu) return image.select(gpu->arch);
  if (image.format() != ImageFormat::fatbin && targets.empty()) return image;
  return image.select(options.compile.targets.empty() ? image.targets().front() : options.compile.targets.front());
}

/// The machine's GPU, unless a dry run names another.
std::optional<DeviceInfo> gpu_for(const Options& options, const GpuStartup& startup) {
  std::optional<DeviceInfo> gpu = startup.info();
  const auto& targets = options.compile.targets;
  if (!gpu || !options.dry_run || targets.size() != 1) return gpu;
  const detail::Target named = detail::parse_target(targets.front());
  const int own = detail::parse_target(gpu->arch).number;
  const bool is_own = named.is_ptx ? runs_on(named, own) : named.number == own;
  return is_own ? gpu : std::nullopt;
}

/// What the source showed of how a kernel is meant to be launched.
Hints hints_for(const Image& built, const KernelInfo& kernel) {
  const auto& habits = detail::Access::state(built)->habits;
  const auto found = habits.find(kernel.symbol);
  if (found == habits.end()) return triton_hints(built, kernel);
  return {.dimensions = found->second.dimensions,
          .uses_dynamic_shared = found->second.uses_dynamic_shared,
          .enumerators = found->second.enumerators,
          .bounds = found->second.bounds};
}

int register_cap(const std::string& expression, Names names, const CompileOptions& compile) {
  for (const std::string& definition : compile.defines) define(names, definition);
  try {
    const std::int64_t cap = evaluate_integer(expression, names);
    if (cap < 0 || cap > 255) detail::fail(ErrorCode::bad_option, "{} is not from 0 to 255", cap);
    return static_cast<int>(cap);
  } catch (const Error& error) {
    detail::fail(ErrorCode::bad_option, "--maxrregcount: {}", error.what());
  }
}

}  // namespace

BuildOrder::BuildOrder(const Options& options, const Compiler& compiler)
    : compiler_(compiler), file_(options.files.front(), options) {
  if (file_.source() != nullptr) open_nvrtc_early(compiler);
}

BuildOrder::BuildOrder(const Options& options, const Compiler& compiler, const GpuStartup& startup)
    : BuildOrder(options, compiler) {
  gpu_ = gpu_for(options, startup);
  aim_at(gpu_ ? gpu_->arch : "", options);
}

/// `arch` is empty without a GPU.
void BuildOrder::aim_at(const std::string& arch, const Options& options) {
  const std::string asked = options.compile.targets.empty() ? "" : options.compile.targets.front();
  kernel_ = choose_module(file_, options, arch.empty() ? asked : arch);
  compile_ = file_.compile_options(arch);
  if (const auto& cap = options.tune.register_cap) {
    compile_.max_registers = register_cap(*cap, options.request.names, compile_);
  }
}

Build BuildOrder::finish(const Image& built) const {
  // A driver older than the toolkit refuses its cubins, but can assemble plain PTX itself.
  const bool is_plain_ptx = file_.is_ptx() && compile_.link.empty() && compile_.max_registers == 0;
  const bool is_left_to_driver = is_plain_ptx && gpu_ && detail::is_cubin_too_new(built, gpu_->driver_version);
  const Image& image = is_left_to_driver ? *file_.image() : built;
  return {.image = image,
          .name = file_.name(),
          .description = file_.describe(image, gpu_.has_value()),
          .kernel = kernel_,
          .has_text = file_.source() != nullptr || file_.is_ptx(),
          .defaults = file_.defaults(),
          .compile = compile_,
          .links = file_.links(),
          .gpu = gpu_,
          .layouts = file_.source() != nullptr ? std::make_shared<detail::StructLayouts>(compiler_, input(), compile_)
                                               : nullptr};
}

Build build_file(const Options& options, const Compiler& compiler, const GpuStartup& startup) {
  BuildOrder order(options, compiler);
  const auto compile_for = [&](const std::string& arch) {
    order.aim_at(arch, options);
    return compiler.compile(order.input(), order.compile());
  };
  // nvcc outlasts the driver's start, so source doesn't wait to be told what was true the last time.
  const std::optional<std::string> expected =
      order.file_.source() != nullptr ? remembered_gpu_arch(compiler, options.device) : std::nullopt;
  std::future<Image> early;
  if (expected) {
    early = std::async(std::launch::deferred, compile_for, *expected);
    early.wait();
  }
  order.gpu_ = gpu_for(options, startup);
  const std::string arch = order.gpu_ ? order.gpu_->arch : "";
  if (arch == expected) return order.finish(early.get());
  const Image built = compile_for(arch);
  if (order.gpu_ && order.file_.source() != nullptr) remember_gpu_arch(compiler, options.device, arch);
  return order.finish(built);
}

Selection select_kernel(const Build& build, const Options& options) {
  const Image image = loadable(build.image, options, build.gpu);
  if (build.gpu) detail::require_readable_ptx(image, build.gpu->driver_version);
  const KernelChoice choice = choose_kernel(image, build.kernel, options, build.defaults);
  Hints hints = hints_for(build.image, *choice.kernel);
  hints.layouts = build.layouts;
  for (const std::filesystem::path& file : hints.files) protect_input(file);
  return {.image = image, .choice = choice, .hints = std::move(hints)};
}

Prepared prepare(const Options& options, const Compiler& compiler, const GpuStartup& startup,
                 const BuildObserver& on_built) {
  Build build = build_file(options, compiler, startup);
  if (on_built) on_built(build);
  const Selection selection = select_kernel(build, options);
  Job job = make_job(selection.image, selection.choice, options, selection.hints, build.gpu);
  return {.build = std::move(build), .job = std::move(job)};
}

}  // namespace cukload::cli
