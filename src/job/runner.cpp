#include "job/runner.hpp"

#include "compile/compiler_state.hpp"
#include "image/target.hpp"
#include "job/build/gpu_arch.hpp"
#include "job/reference/reference_outputs.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

#include <cstdint>
#include <future>
#include <string>
#include <utility>

namespace cukload::job {
namespace {

void require_launch(const JobSpec& spec) {
  if (spec.launches.empty())
    detail::fail(ErrorCode::bad_option, "a job of {} needs at least one launch", spec.file.name());
}

/// Loads NVRTC while the driver starts. Does nothing if there is a cache, since a hit needs no NVRTC.
void open_nvrtc_early(const Compiler& compiler) {
  detail::CompilerState& state = *detail::Access::state(compiler);
  if (state.cache() != nullptr) return;
  static_cast<void>(state.dispatcher().nvrtc());
  state.dispatcher().start_worker();
}

}  // namespace

JobRunner::JobRunner(RunnerOptions options)
    : options_(std::move(options)),
      gpu_(options_.device, options_.opens_context_early),
      compiler_(make_isolated_compiler(options_.compiler)) {}

JobRunner::~JobRunner() {
  if (options_.leaks_context) gpu_.leak_device();
}

void JobRunner::prepare_to_compile() const {
  try {
    detail::Access::state(compiler_)->dispatcher().start_worker();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;  // A cubin needs no toolkit.
  }
}

std::optional<DeviceInfo> JobRunner::gpu_for(const BuildSpec& spec) const {
  std::optional<DeviceInfo> own = gpu();
  const auto& targets = spec.compile.targets;
  if (!own || !options_.is_dry_run || targets.size() != 1) return own;
  const detail::Target named = detail::parse_target(targets.front());
  const int number = detail::parse_target(own->arch).number;
  const bool is_own = named.is_ptx ? runs_on(named, number) : named.number == number;
  return is_own ? own : std::nullopt;
}

std::shared_ptr<const BuiltFile> JobRunner::reported(BuiltFile build, std::span<const PendingBuild> others) const {
  if (options_.on_built) options_.on_built(build);
  for (const PendingBuild& pending : others) {
    BuiltFile other = pending.request.finish(pending.image.get(), compiler_, pending.gpu);
    if (options_.on_built) options_.on_built(other);
    const std::string path = other.file.path();
    build.others.emplace(path, std::make_shared<const BuiltFile>(std::move(other)));
  }
  return std::make_shared<const BuiltFile>(std::move(build));
}

std::shared_ptr<const BuiltFile> JobRunner::build(const JobSpec& spec) const {
  require_launch(spec);
  const bool is_source = spec.file.source() != nullptr;
  if (is_source) open_nvrtc_early(compiler_);
  const std::vector<PendingBuild> others = start_other_files(spec);
  const auto compile_for = [&](const std::string& arch) {
    BuildRequest request(spec.part_in({}), arch);
    Image image = compiler_.compile(request.input(), request.options());
    return std::pair(std::move(request), std::move(image));
  };
  // nvcc takes longer than the driver's start, so source is compiled at once, for the GPU that was found last time. An
  // error is kept in the future, and thrown only if that GPU is still the right one.
  const std::optional<std::string> expected =
      is_source ? remembered_gpu_arch(compiler_, options_.device) : std::nullopt;
  auto early = std::async(std::launch::deferred, compile_for, expected.value_or(""));
  if (expected) early.wait();

  const std::optional<DeviceInfo> target_gpu = gpu_for(spec.build);
  const std::string arch = target_gpu ? target_gpu->arch : "";
  const auto [request, image] = arch == expected ? early.get() : compile_for(arch);
  if (target_gpu && is_source && arch != expected) remember_gpu_arch(compiler_, options_.device, arch);
  return reported(request.finish(image, compiler_, target_gpu), others);
}

PendingBuild JobRunner::start_build(const JobSpec& spec) const {
  require_launch(spec);
  PendingBuild pending = start_file(spec.part_in({}));
  pending.others = start_other_files(spec);
  return pending;
}

std::vector<PendingBuild> JobRunner::start_other_files(const JobSpec& spec) const {
  std::vector<PendingBuild> others;
  others.reserve(spec.other_files.size());
  for (const auto& [path, file] : spec.other_files) others.push_back(start_file(spec.part_in(path)));
  return others;
}

PendingBuild JobRunner::start_file(const JobSpec& part) const {
  if (part.file.source() != nullptr) open_nvrtc_early(compiler_);
  std::optional<DeviceInfo> target_gpu = gpu_for(part.build);
  BuildRequest request(part, target_gpu ? target_gpu->arch : "");
  PendingImage image = compiler_.compile_async(request.input(), request.options());
  return {.request = std::move(request), .gpu = std::move(target_gpu), .image = std::move(image)};
}

std::shared_ptr<const BuiltFile> JobRunner::finish_build(const PendingBuild& pending) const {
  return reported(pending.request.finish(pending.image.get(), compiler_, pending.gpu), pending.others);
}

std::vector<ReferenceJob> JobRunner::plan_references(const Job& checked, const JobSpec& checked_spec,
                                                     std::span<const ReferenceSpec> references) const {
  std::vector<ReferenceJob> jobs;
  if (checked.capture) jobs.push_back({.label = "the capture"});
  for (const ReferenceSpec& reference : references) {
    jobs.push_back(plan_reference(checked, checked_spec, reference, [this](const JobSpec& own) { return build(own); }));
  }
  return jobs;
}

void JobRunner::run(const Job& job, std::span<const ReferenceJob> references, RunOptions options, JobOutcome& outcome) {
  outcome = {};
  options.is_compared = options.is_compared || !references.empty();
  std::optional<Execution> execution(std::in_place, device(), job, options, outcome);
  if (options.repeats == 0) execution.reset();  // The references may need its memory.

  std::vector<ReferenceOutputs> kept;
  for (const ReferenceJob& reference : references) {
    ReferenceOutputs expected = run_reference(device(), reference, job, options);
    outcome.verdicts.push_back(compare_with_reference(job, outcome.results, expected));
    if (execution) kept.push_back(std::move(expected));
  }
  if (!execution) return;
  execution->repeat([&](const JobResults& later, std::uint64_t launch) {
    for (std::size_t i = 0; i < kept.size(); ++i)
      keep_failures(outcome.verdicts[i].checks, compare_with_reference(job, later, kept[i]).checks, launch);
  });
}

}  // namespace cukload::job
