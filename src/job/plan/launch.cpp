#include "job/plan/launch.hpp"

#include "image/image_state.hpp"
#include "job/plan/arguments/fields.hpp"
#include "job/plan/launch_limits.hpp"
#include "job/plan/triton/triton_hints.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

namespace cukload::job {
namespace {

LaunchSpec with_macros(LaunchSpec spec, const BuildSpec& build) {
  for (const std::string& macro : build.compile.defines) define(spec.names, macro);
  return spec;
}

/// Defaults that name no kernel may have been written for the first launch's parameters.
void keep_own_arguments(LaunchSpec& common, const KernelInfo& kernel) {
  std::erase_if(common.arguments, [&](const ArgumentSpec& argument) {
    return argument.name.empty() || std::ranges::count(kernel.params, argument.name, &Parameter::name) == 0;
  });
}

bool sets_global(std::span<const Launch> launches, const GlobalInfo& global) {
  return std::ranges::any_of(launches, [&](const Launch& launch) {
    return std::ranges::count(launch.globals, &global, &GlobalSetting::global) != 0;
  });
}

/// The last value for a global wins, so the spec overrides the file's defaults.
void set_globals(Launch& launch, const LaunchSpec& spec, std::span<const Launch> earlier, const LaunchHints& hints,
                 BufferSet& buffers) {
  std::vector<ArgumentSpec> values = launch.defaults->launch.globals;
  std::erase_if(values,
                [&](const ArgumentSpec& value) { return sets_global(earlier, launch.image.global(value.name)); });
  for (const ArgumentSpec& value : spec.globals) {
    if (sets_global(earlier, launch.image.global(value.name))) {
      detail::fail(ErrorCode::bad_argument,
                   "an earlier launch sets {} already, and globals are set only once, before the first launch; keep "
                   "one value",
                   value.name);
    }
    values.push_back(value);
  }
  for (const ArgumentSpec& each : gather_fields(values)) {
    const GlobalInfo* global = &launch.image.global(each.name);
    std::erase_if(launch.globals, [&](const GlobalSetting& setting) { return setting.global == global; });
    launch.globals.push_back(
        {.global = global, .value = bind_global(*global, each.value, launch.plan, buffers, hints)});
  }
}

}  // namespace

LaunchHints hints_for(const BuiltFile& build, const KernelInfo& kernel) {
  const auto& source_hints = detail::Access::state(build.image)->source_hints;
  const auto found = source_hints.find(kernel.symbol);
  LaunchHints hints = found == source_hints.end()
                          ? triton_hints(build.image, kernel)
                          : LaunchHints{.dimensions = found->second.dimensions,
                                        .uses_dynamic_shared = found->second.uses_dynamic_shared,
                                        .enumerators = found->second.enumerators,
                                        .bounds = found->second.bounds};
  hints.layouts = build.layouts;
  return hints;
}

Launch plan_launch(const std::shared_ptr<const BuiltFile>& build, const KernelChoice& choice, const LaunchSpec& spec,
                   std::span<const Launch> earlier, BufferSet& buffers, BufferSet* previous) {
  const auto& [image, kernel, defaults] = choice;
  const LaunchHints hints = hints_for(*build, *kernel);
  const LaunchSpec typed = with_macros(spec, build->spec);
  LaunchSpec by_file = with_macros(defaults->launch, defaults->build);
  if (!earlier.empty() && !by_file.kernel) keep_own_arguments(by_file, *kernel);
  std::erase_if(by_file.buffers, [&](const ArgumentSpec& buffer) { return buffers.find(buffer.name).has_value(); });
  Launch launch{.build = build,
                .image = image,
                .kernel = kernel,
                .defaults = defaults,
                .plan = make_plan(*kernel, buffers, typed, by_file, hints, previous),
                .warm_up = spec.warm_up || defaults->launch.warm_up,
                .metadata_files = hints.files};
  set_globals(launch, spec, earlier, hints, buffers);
  check_launch_limits(launch);
  return launch;
}

std::optional<detail::Number> number_of(const Launch& launch, std::size_t param) {
  const Type& type = launch.kernel->params[param].type;
  const Binding& binding = launch.plan.params[param];
  if (type.kind != TypeKind::scalar || !binding.places.empty() || detail::size_of(type.scalar) != binding.bytes.size())
    return std::nullopt;
  detail::Number number{.type = type.scalar};
  std::memcpy(&number.bits, binding.bytes.data(), binding.bytes.size());
  return number;
}

}  // namespace cukload::job
