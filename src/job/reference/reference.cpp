#include "job/reference/reference.hpp"

#include "image/names/lookup.hpp"
#include "job/plan/steps.hpp"
#include "support/fail.hpp"
#include "support/os/paths.hpp"

namespace cukload::job {
namespace {

bool is_in_same_file(const JobSpec& checked, const ReferenceSpec& reference) {
  return !reference.file || detail::is_same_file(reference.file->path(), checked.file.path());
}

/// Whether the checked job's build has the reference too, so that the file needn't be compiled again.
bool can_share_build(const JobSpec& own, const BuiltFile& checked) {
  const std::optional<std::string>& kernel = own.launches.front().kernel;
  // A reference doesn't inherit the formula for a register cap, so that difference needs no second compile.
  BuildSpec checked_spec = checked.spec;
  if (!own.build.register_cap) checked_spec.register_cap.reset();
  if (!gives_same_code(own.build, checked_spec) || !kernel || !own.other_files.empty()) {
    if (!own.file.is_standard_input()) return false;
    detail::fail(ErrorCode::bad_option, "standard input can't be compiled a second time; put the source in a file");
  }
  try {
    for (const LaunchSpec& launch : own.launches) static_cast<void>(checked.image.kernel(launch.kernel.value_or("")));
    return true;
  } catch (const Error&) {
    if (own.file.is_standard_input()) throw;
    return false;  // It may be a template's instance, or in another of a binary's modules.
  }
}

/// The shape that the file's defaults give specifically for the reference. The checked launch overrides defaults that
/// the two kernels share.
LaunchSpec shape_by_file(const KernelChoice& choice, const BuiltFile& build, const Launch& checked, bool is_same_file) {
  LaunchSpec shape = choice.defaults->launch;
  if (!is_same_file) return shape;
  if (choice.kernel->symbol == checked.kernel->symbol) return {};
  for (const auto part : {&LaunchSpec::grid, &LaunchSpec::block, &LaunchSpec::shared, &LaunchSpec::cluster}) {
    if (shape.*part == build.file.defaults().common.launch.*part) (shape.*part).reset();
  }
  return shape;
}

/// Copies into `own` each part of the checked launch's shape that both `own` and `by_file` lack. Returns the copied
/// parts.
std::vector<std::pair<std::string, std::string>> inherit_launch_shape(LaunchSpec& own, const LaunchSpec& by_file,
                                                                      const KernelInfo& kernel,
                                                                      const LaunchSpec& checked, const Plan& plan) {
  std::vector<std::pair<std::string, std::string>> inherited;
  const auto take = [&](const char* name, std::optional<Formula> LaunchSpec::* part, const Formula& value) {
    if (own.*part || by_file.*part) return;
    own.*part = value;
    inherited.emplace_back(name, value.text);
  };
  const LaunchConfig& config = plan.config;
  const bool has_own_shape = own.grid || own.block || by_file.grid || by_file.block;
  // A formula is copied unevaluated, so that it uses the reference's own macros.
  if (config.grid.given()) take("grid", &LaunchSpec::grid, checked.grid.value_or(plan.grid_in_programs(config.grid)));
  if (config.block.given() && !kernel.required_block.given() && (config.grid.given() || checked.block)) {
    take("block", &LaunchSpec::block, checked.block.value_or(config.block));
  }
  if (config.shared_bytes != 0) take("shared", &LaunchSpec::shared, checked.shared.value_or(config.shared_bytes));
  if (has_own_shape) return inherited;
  if (config.cluster.given() && !plan.program.given()) take("cluster", &LaunchSpec::cluster, config.cluster);
  if (config.cooperative && !std::exchange(own.cooperative, true)) inherited.emplace_back("cooperative", "");
  return inherited;
}

ReferenceJob make_reference(const Job& checked, const JobSpec& checked_spec, const ReferenceSpec& reference,
                            const BuildFunction& build_own) {
  const Launch& first = checked.launches.front();
  const bool is_same_file = is_in_same_file(checked_spec, reference);
  JobSpec own = reference_job_spec(checked_spec, reference);
  const std::shared_ptr<const BuiltFile> build =
      is_same_file && can_share_build(own, *first.build) ? first.build : build_own(own);
  LaunchSpec& launch = own.launches.front();
  const KernelChoice choice = choose_kernel(*build, launch.kernel);
  ReferenceJob planned{.label = (reference.file ? reference.file->path() + ':' : "") +
                                launch.kernel.value_or(detail::selector(choice.image, *choice.kernel))};

  // With several launches on either side, nothing says which one corresponds to which.
  const bool is_one_to_one = checked.launches.size() == 1 && own.launches.size() == 1;
  if (is_one_to_one) {
    planned.inherited = inherit_launch_shape(launch, shape_by_file(choice, *build, first, is_same_file),
                                             hints_for(*build, *choice.kernel).kernel.value_or(*choice.kernel),
                                             checked_spec.launches.front(), first.plan);
  }
  if (!launch.seed) launch.seed = first.plan.seed;
  launch.names = checked.names();
  for (const std::string& macro : build->compile.defines) define(launch.names, macro);
  SharedInputs inputs(checked, is_one_to_one);
  for (LaunchSpec& step : own.launches) {
    const KernelChoice chosen = choose_kernel(*build_of(step, build), step.kernel);
    inputs.complete(step, *chosen.kernel, chosen.image);
    if (&step != &launch) planned.label += ", then " + chosen.kernel->name;
  }
  planned.job = make_job(build, own);
  planned.pairs = inputs.pair_buffers(planned.job);
  return planned;
}

}  // namespace

JobSpec reference_job_spec(const JobSpec& checked, const ReferenceSpec& reference) {
  BuildSpec base = checked.build;
  base.register_cap.reset();
  if (!is_in_same_file(checked, reference)) base.links.clear();
  // What the reference's file expects was written for that file's own inputs.
  JobSpec own{.file = reference.file.value_or(checked.file),
              .build = with_changes(std::move(base), reference.build),
              .launches = {reference.launch},
              .takes_file_checks = false,
              .other_files = reference.other_files,
              .steps = reference.steps};
  own.launches.insert(own.launches.end(), reference.later.begin(), reference.later.end());
  return own;
}

ReferenceJob plan_reference(const Job& checked, const JobSpec& checked_spec, const ReferenceSpec& reference,
                            const BuildFunction& build) {
  try {
    if (!reference.function) return make_reference(checked, checked_spec, reference, build);
    reference.function->require_inputs(checked);
    return {.label = reference.function->label(), .function = reference.function};
  } catch (const KernelChoiceNeeded& error) {
    detail::fail(error.code(), "{}: {} has several kernels; name one as FILE:KERNEL. 'cukload inspect' lists them",
                 reference.description, error.choices().file);
  } catch (const Error& error) {
    detail::fail(error.code(), "{}: {}", reference.description, error.what());
  }
}

}  // namespace cukload::job
