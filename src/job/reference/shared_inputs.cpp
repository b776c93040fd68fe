#include "job/reference/shared_inputs.hpp"

#include "job/plan/arguments/fields.hpp"
#include "job/plan/arguments/match.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::job {
namespace {

using detail::fail;
using detail::size_of;

bool has_name(const std::vector<ValueTarget>& targets, std::string_view name) {
  return std::ranges::any_of(targets, [&](const ValueTarget& target) { return target.named && target.name == name; });
}

/// Whether two parameters could take the same value, as far as their images tell.
bool are_alike(const ValueTarget& left, const ValueTarget& right) {
  if (left.type.kind == TypeKind::unknown || right.type.kind == TypeKind::unknown) return left.size == right.size;
  if (left.type.kind == TypeKind::integer || right.type.kind == TypeKind::integer) return left.size == right.size;
  return (left.type.kind == TypeKind::pointer) == (right.type.kind == TypeKind::pointer);
}

/// Converts the checked global's numbers. Reading the same text as a wider type would skip their rounding.
void take_rounded_numbers(GlobalSetting& setting, const GlobalSetting& source) {
  const Scalar from = source.global->type.scalar;
  const Scalar to = setting.global->type.scalar;
  if (from == to || from == Scalar::none || to == Scalar::none || !setting.value.places.empty()) return;
  const std::size_t count = source.value.bytes.size() / size_of(from);
  if (count * size_of(to) != setting.value.bytes.size()) return;
  const Array numbers = converted(Array::from_bytes(from, source.value.bytes), to);
  std::ranges::copy(numbers.bytes(), setting.value.bytes.begin());
}

/// The buffer that was made for a parameter, as opposed to one that it only points into.
std::optional<std::size_t> own_buffer(const BufferSet& buffers, const Binding& param) {
  if (param.places.size() != 1 || buffers[param.places.front().buffer].name != param.name) return std::nullopt;
  // An array of pointers is rebuilt with the reference's addresses.
  if (param.text.starts_with('[')) return std::nullopt;
  return param.places.front().buffer;
}

/// A guess would show as a mismatch, and blame the wrong kernel.
void refuse_assumed_scalars(const Launch& reference, const Job& checked) {
  const std::vector<ValueTarget> targets = targets_of(*reference.kernel);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Binding& param = reference.plan.params[i];
    if (param.given == ValueSource::assumed && targets[i].named && targets[i].type.kind == TypeKind::scalar) {
      fail(ErrorCode::bad_argument,
           "{} has nothing for its {}; put {}=VALUE after the kernel's name, within the quotes", checked.name(),
           targets[i].label(), param.name);
    }
  }
}

}  // namespace

SharedInputs::SharedInputs(const Job& checked, bool pairs_by_position)
    : checked_(checked), buffers_(checked.buffers), pairs_by_position_(pairs_by_position) {
  for (const Launch& launch : checked.launches) {
    const std::vector<ValueTarget> targets = targets_of(*launch.kernel);
    for (std::size_t i = 0; i < targets.size(); ++i)
      params_.push_back({.target = targets[i], .binding = &launch.plan.params[i], .number = number_of(launch, i)});
  }
}

std::optional<std::size_t> SharedInputs::checked_parameter(std::string_view name) const {
  const auto found = std::ranges::find(params_, name, [](const CheckedParameter& each) { return each.binding->name; });
  return found != params_.end() ? std::optional<std::size_t>(found - params_.begin()) : std::nullopt;
}

/// Finds a buffer from `--buffer`, which belongs to no parameter.
std::optional<std::size_t> SharedInputs::extra_buffer(std::string_view name) const {
  return checked_parameter(name) ? std::nullopt : buffers_.find(name);
}

HostArray SharedInputs::copy_of(std::size_t buffer, const std::string& new_name) {
  copies_.emplace(new_name, buffer);
  const PlannedBuffer& source = buffers_[buffer];
  return {.data = &source.data,
          .origin = source.origin,
          .name = source.name,
          .all_zero = source.all_zero,
          .is_assumed_output = source.is_assumed_output};
}

void SharedInputs::match_parameters(const KernelInfo& kernel, std::span<const ArgumentSpec> own) {
  targets_ = targets_of(kernel);
  sources_.assign(targets_.size(), std::nullopt);
  extras_.clear();
  std::vector<ArgumentSpec> named;
  std::ranges::copy_if(own, std::back_inserter(named), [](const ArgumentSpec& each) { return !each.name.empty(); });
  const std::vector<const ArgumentSpec*> given = match_arguments(kernel, named);
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const ValueTarget& target = targets_[i];
    if (given[i] != nullptr || (target.named && earlier_names_.contains(target.name))) continue;
    if (const auto same = checked_parameter(target.name); target.named && same && params_[*same].target.named) {
      sources_[i] = same;
    } else if (const auto extra =
                   target.named && target.type.kind == TypeKind::pointer ? extra_buffer(target.name) : std::nullopt) {
      const auto points_at_it = [&](const ArgumentSpec& each) { return text_of(each) == '@' + target.name; };
      if (std::ranges::none_of(own, points_at_it)) extras_[i] = *extra;
    } else if (pairs_by_position_ && i < params_.size() && !has_name(targets_, params_[i].target.name) &&
               are_alike(target, params_[i].target)) {
      sources_[i] = i;
      if (target.named && params_[i].target.named) {
        notes_.push_back(fmt::format("{} stands for {}, by position", target.name, params_[i].target.name));
      }
    }
  }
}

std::string SharedInputs::name_in_reference(const std::string& name, LaunchSpec& spec) {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const std::optional<std::size_t>& source = sources_[i];
    if (source && (params_[*source].binding->name == name || name == fmt::format("arg{}", *source))) {
      return targets_[i].name;
    }
    if (extras_.contains(i) && targets_[i].name == name) return name;
  }
  const auto buffer = std::ranges::find(buffers_, name, &PlannedBuffer::name);
  if (buffer == buffers_.end()) return name;

  std::string unique = name;
  while (std::ranges::find(targets_, unique, &ValueTarget::name) != targets_.end()) unique += '_';
  const auto index = static_cast<std::size_t>(buffer - buffers_.begin());
  if (!copies_.contains(unique)) spec.buffers.push_back({.name = unique, .value = copy_of(index, unique)});
  return unique;
}

/// Rewrites each `@NAME` with the reference's name for that buffer. With `is_own`, the text is from the reference's
/// spec, and a name that the reference declares is kept.
std::string SharedInputs::with_buffers_renamed(std::string_view text, LaunchSpec& spec, bool is_own) {
  if (is_data_file(text)) return std::string(text);
  std::string result;
  for (std::size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@')) {
    result += text.substr(0, at + 1);
    text.remove_prefix(at + 1);
    const std::string name(text.begin(), std::ranges::find_if_not(text, detail::is_word));
    text.remove_prefix(name.size());
    const bool is_its_own =
        is_own && ((has_name(targets_, name) && !extra_buffer(name)) || earlier_names_.contains(name) ||
                   std::ranges::count(spec.buffers, name, &ArgumentSpec::name) != 0);
    result += is_its_own ? name : name_in_reference(name, spec);
  }
  return result.append(text);
}

ArgumentValue SharedInputs::argument_for(std::size_t param, std::size_t source, LaunchSpec& spec) {
  const Binding& binding = *params_[source].binding;
  if (const auto buffer = own_buffer(buffers_, binding)) return copy_of(*buffer, targets_[param].name);
  if (const auto number = params_[source].number) return *number;
  return with_buffers_renamed(binding.text, spec, false);
}

void SharedInputs::add_globals(LaunchSpec& spec, const Image& image) {
  if (!files_.insert(spec.file).second) return;
  std::vector<const GlobalSetting*> settings;
  for (const Launch& launch : checked_.launches) {
    for (const GlobalSetting& setting : launch.globals) settings.push_back(&setting);
  }
  std::vector<ArgumentSpec> inherited;
  for (const GlobalSetting* each : settings) {
    const GlobalSetting& setting = *each;
    const std::string& name = setting.global->name;
    if (std::ranges::any_of(spec.globals,
                            [&](const ArgumentSpec& own) { return own.name == name && own.field.empty(); }))
      continue;
    if (std::ranges::find(image.globals(), name, &GlobalInfo::name) == image.globals().end()) {
      if (!spec.file) notes_.push_back(fmt::format("it has no global {}, so that isn't set", name));
      continue;
    }
    globals_.push_back(&setting);
    if (const auto buffer = own_buffer(buffers_, setting.value)) {
      inherited.push_back({.name = name, .value = copy_of(*buffer, name)});
    } else {
      inherited.push_back({.name = name, .value = with_buffers_renamed(setting.value.text, spec, false)});
    }
  }
  spec.globals.insert(spec.globals.begin(), inherited.begin(), inherited.end());
}

void SharedInputs::complete(LaunchSpec& spec, const KernelInfo& kernel, const Image& image) {
  std::vector<ArgumentSpec> own = gather_fields(std::exchange(spec.arguments, {}), [&](std::string_view name) {
    const auto same = checked_parameter(name);
    return same ? params_[*same].binding->text : "";
  });
  match_parameters(kernel, own);

  for (const auto& [param, buffer] : extras_)
    spec.arguments.push_back({.name = targets_[param].name, .value = copy_of(buffer, targets_[param].name)});
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (const auto source = sources_[i])
      spec.arguments.push_back({.name = targets_[i].name, .value = argument_for(i, *source, spec)});
  }
  for (ArgumentSpec& argument : own) {
    if (std::holds_alternative<std::string>(argument.value) || std::holds_alternative<BufferAddress>(argument.value)) {
      argument.value = with_buffers_renamed(text_of(argument.value), spec, true);
    }
    spec.arguments.push_back(std::move(argument));
  }
  add_globals(spec, image);
  for (const ValueTarget& target : targets_) earlier_names_.insert(target.name);
  for (const ArgumentSpec& buffer : spec.buffers) earlier_names_.insert(buffer.name);
}

std::vector<BufferPair> SharedInputs::pair_buffers(Job& reference) const {
  Plan& plan = reference.launches.front().plan;
  plan.notes.insert(plan.notes.end(), notes_.begin(), notes_.end());
  for (Launch& launch : reference.launches) {
    refuse_assumed_scalars(launch, checked_);
    for (GlobalSetting& setting : launch.globals) {
      for (const GlobalSetting* source : globals_) {
        if (source->global->name == setting.global->name) take_rounded_numbers(setting, *source);
      }
    }
  }

  std::vector<BufferPair> pairs;
  for (std::size_t i = 0; i < reference.buffers.size(); ++i) {
    const PlannedBuffer& buffer = reference.buffers[i];
    if (const auto copy = copies_.find(buffer.name); copy != copies_.end()) {
      pairs.push_back({.checked = copy->second, .reference = i});
    } else if (const auto same = buffers_.find(buffer.name);
               same && buffers_[*same].data.count() == buffer.data.count()) {
      pairs.push_back({.checked = *same, .reference = i});
    }
  }
  return pairs;
}

}  // namespace cukload::job
