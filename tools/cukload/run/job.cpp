#include "run/job.hpp"

#include "image/target.hpp"
#include "plan/fields.hpp"
#include "plan/value.hpp"
#include "run/file_inputs.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "runtime/memory/tensor_map_rules.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <ranges>

namespace cukload::cli {
namespace {

using detail::fail;

std::pair<std::string, std::string> split_assignment(const std::string& text, std::string_view usage) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
    fail(ErrorCode::bad_option, "can't read '{}'; write {}", text, usage);
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

/// The last setting of a global wins, so what was typed overrides the file's comment.
void add_setting(Job& job, const std::string& text, const Hints& hints) {
  const auto [name, value] = split_assignment(text, "--set GLOBAL=VALUE");
  const GlobalInfo* global = &job.image.global(name);
  std::erase_if(job.settings, [&](const GlobalSetting& setting) { return setting.global == global; });
  job.settings.push_back({.global = global, .value = bind_global(*global, value, job.plan, hints)});
}

const GlobalInfo& global_or_refuse(const Job& job, std::string_view name) {
  try {
    return job.image.global(name);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_found) throw;
  }
  std::vector<std::string> names;
  names.reserve(job.plan.buffers.size() + job.image.globals().size());
  for (const PlannedBuffer& buffer : job.plan.buffers) names.push_back(buffer.name);
  for (const GlobalInfo& global : job.image.globals()) names.push_back(global.name);
  if (const auto meant = detail::closest(name, names)) {
    fail(ErrorCode::not_found, "no buffer or global '{}'; did you mean '{}'?", name, *meant);
  }
  fail(ErrorCode::not_found, "no buffer or global '{}'; this launch has {}", name,
       names.empty() ? "none" : detail::join(names, ", "));
}

/// `name` is a buffer's, or a global's with an optional TYPE: in front.
Wanted& want(Job& job, std::string_view name) {
  Wanted wanted{.buffer = job.plan.find_buffer(name)};
  if (!wanted.buffer) {
    const std::size_t colon = name.find(':');
    const auto typed = colon == std::string_view::npos ? std::nullopt : detail::parse_scalar(name.substr(0, colon));
    wanted.global = &global_or_refuse(job, typed ? name.substr(colon + 1) : name);
    const Type& type = wanted.global->type;
    const Scalar known = type.kind == TypeKind::pointer ? Scalar::u64 : type.scalar;
    wanted.global_type = typed.value_or(known == Scalar::none ? Scalar::u8 : known);
    if (wanted.global->size % detail::size_of(wanted.global_type) != 0) {
      fail(ErrorCode::bad_argument, "can't read {} as {}: it has {}", wanted.global->name,
           to_string(wanted.global_type), detail::counted(wanted.global->size, "byte"));
    }
    if (!typed && known == Scalar::none) {
      job.plan.notes.push_back(fmt::format("{0} is read as bytes; give its type, as in i32:{0}, for numbers", name));
    }
  }
  const auto same = std::ranges::find_if(job.wanted, [&](const Wanted& other) {
    return other.buffer == wanted.buffer && other.global == wanted.global && other.global_type == wanted.global_type;
  });
  return same != job.wanted.end() ? *same : job.wanted.emplace_back(std::move(wanted));
}

Checked checked_of(const Job& job, const Wanted& wanted) {
  if (!wanted.buffer) {
    return {.name = wanted.global->name,
            .type = wanted.global_type,
            .shape = {wanted.global->size / detail::size_of(wanted.global_type)}};
  }
  const PlannedBuffer& buffer = job.plan.buffers[*wanted.buffer];
  return {.name = buffer.name,
          .type = buffer.data.type(),
          .shape = buffer.data.shape(),
          .element_size = buffer.element_size};
}

void add_expectation(Job& job, const std::string& text, const Request& source, bool by_file) {
  const auto [name, value] = split_assignment(text, "--expect NAME=VALUE");
  try {
    Wanted& wanted = want(job, name);
    if (by_file && !wanted.expectations.empty()) return;
    wanted.expectations.emplace_back(checked_of(job, wanted), value, job.plan, source.folder);
  } catch (const Error& error) {
    fail(error.code(), "in {}--expect for {}: {}", by_file ? "the file's " : "", name, error.what());
  }
}

void add_checks(Job& job, const Options& typed, const Options& by_file) {
  for (const std::string& text : typed.expects) add_expectation(job, text, typed.request, false);
  if (has_inputs_of_file(job, typed)) {
    for (const std::string& text : by_file.expects | std::views::reverse)
      add_expectation(job, text, by_file.request, true);
  } else if (!by_file.expects.empty()) {
    job.plan.notes.emplace_back("the file's --expect isn't checked, since what you typed can change the result");
  }
  const auto resolve = [&](std::string_view name) {
    const auto buffer = job.plan.find_buffer(name);
    return buffer ? job.plan.buffers[*buffer].name : global_or_refuse(job, split_type(name).value).name;
  };
  for (const Options* source : {&by_file, &typed}) job.tolerances.add(source->rtols, source->atols, resolve);
}

/// With no GPU to ask: the named target, or else the roomiest GPU that the code runs on.
DeviceInfo limits_for(const KernelInfo& kernel, const Options& options) {
  const detail::Target code = detail::parse_target(kernel.arch);
  const auto& targets = options.compile.targets;
  const detail::Target named = targets.empty() ? detail::Target{.is_ptx = true} : detail::parse_target(targets.front());
  const detail::Architecture* roomiest = nullptr;
  for (const detail::Architecture& each : detail::architectures()) {
    const bool is_possible = named.is_ptx ? runs_on(code, each.number) : each.number == named.number;
    if (is_possible && (roomiest == nullptr || each.shared_kib_per_sm > roomiest->shared_kib_per_sm)) roomiest = &each;
  }
  return roomiest != nullptr ? detail::device_like(*roomiest) : detail::any_device();
}

/// A warp gets its registers in units of 256, and each of an SM's four schedulers has a quarter of them.
int most_threads(const KernelInfo& kernel, const DeviceInfo& gpu) {
  const int warp_registers = (std::max(kernel.registers.value_or(1), 1) + 7) / 8 * 256;
  return std::min(gpu.max_threads_per_block, gpu.max_registers_per_block / warp_registers / 4 * 4 * 32);
}

void check_shape(const KernelInfo& kernel, const LaunchConfig& config, const DeviceInfo& gpu) {
  const detail::ShapeRules rules(kernel, gpu, most_threads(kernel, gpu));
  rules.check_shared(config.shared_bytes);
  if (config.block.given()) rules.check_block(config.block);
  rules.check_attributes(config);
  if (config.grid.given()) rules.check_grid(config.grid);
  if (!config.items.given()) return;
  rules.check_items(config);
  if (config.block.given() && !detail::covers_nothing(config.items)) {
    rules.check_grid(rules.grid_for(config.items, config.block, config.cluster));
  }
}

bool has_tensor_map(const Job& job) {
  return std::ranges::any_of(job.plan.params, [](const Binding& param) { return param.tensor.has_value(); }) ||
         std::ranges::any_of(job.settings, [](const GlobalSetting& set) { return set.value.tensor.has_value(); });
}

Request request_of(const Options& options) {
  Request request = options.request;
  for (const std::string& definition : options.compile.defines) define(request.names, definition);
  return request;
}

}  // namespace

Job make_job(const Image& image, const KernelChoice& choice, const Options& options, const Hints& hints,
             const std::optional<DeviceInfo>& gpu, Plan* spent) {
  Job job{.image = image,
          .kernel = choice.kernel,
          .plan = make_plan(*choice.kernel, request_of(options), request_of(*choice.defaults), hints, spent),
          .warm_up = options.warm_up || choice.defaults->warm_up,
          .layouts = hints.layouts};
  std::vector<std::string> sets = choice.defaults->sets;
  sets.insert(sets.end(), options.sets.begin(), options.sets.end());
  for (const std::string& text : gather_fields(sets)) add_setting(job, text, hints);
  for (const Options* source : {choice.defaults, &options}) {
    for (const std::string& name : source->prints) want(job, name).print = true;
  }
  for (const std::string& text : options.saves) {
    const auto [name, file] = split_assignment(text, "--save NAME=FILE.npy");
    want(job, name).files.emplace_back(file);
  }
  add_checks(job, options, *choice.defaults);
  const DeviceInfo limits = gpu ? *gpu : limits_for(*job.kernel, options);
  check_shape(*job.kernel, job.plan.config, limits);
  if (!limits.arch.empty() && has_tensor_map(job)) detail::require_tensor_maps(limits);
  return job;
}

}  // namespace cukload::cli
