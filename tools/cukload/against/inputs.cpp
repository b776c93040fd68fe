#include "against/inputs.hpp"

#include "plan/fields.hpp"
#include "plan/match.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>

namespace cukload::cli {
namespace {

using detail::fail;
using detail::size_of;

constexpr auto refused = ErrorCode::bad_argument;

bool has_name(const std::vector<Target>& targets, std::string_view name) {
  return std::ranges::any_of(targets, [&](const Target& target) { return target.named && target.name == name; });
}

/// Whether one could take the other's value, as far as their images tell.
bool are_alike(const Target& left, const Target& right) {
  if (left.type.kind == TypeKind::unknown || right.type.kind == TypeKind::unknown) return left.size == right.size;
  if (left.type.kind == TypeKind::integer || right.type.kind == TypeKind::integer) return left.size == right.size;
  return (left.type.kind == TypeKind::pointer) == (right.type.kind == TypeKind::pointer);
}

/// Zeros in place of the buffer's numbers, as `target` has to be given them.
std::string blank_like(const PlannedBuffer& buffer, const Target& target) {
  const Scalar given = buffer.data.type();
  const Scalar wanted = target.type.scalar == Scalar::none ? given : target.type.scalar;
  if (detail::is_floating(given) != detail::is_floating(wanted)) {
    fail(refused, "{} can't take {}, which holds {}; give it a value after the kernel's name", target.label(),
         buffer.name, to_string(given));
  }
  const std::size_t lanes = std::max<std::size_t>(1, target.type.element_size / size_of(wanted));
  if (buffer.data.count() % lanes != 0) {
    fail(refused, "{} takes numbers in groups of {}, and {} has {}", target.label(), lanes, buffer.name,
         buffer.data.count());
  }
  const std::string shape = lanes == 1 ? shape_text(buffer.data.shape()) : std::to_string(buffer.data.count() / lanes);
  return fmt::format("{}:zeros:{}", to_string(wanted), shape);
}

/// A number as the kernel gets it, after any rounding to its type.
std::string scalar_text(const Binding& binding, Scalar type, const Target& target) {
  detail::Number number{.type = type};
  std::memcpy(&number.bits, binding.bytes.data(), size_of(type));
  const Scalar wanted = target.type.kind == TypeKind::scalar ? target.type.scalar : Scalar::none;
  if (wanted == Scalar::none) return fmt::format("{}:{}", to_string(type), to_string(number));
  return to_string(detail::convert(number, wanted).value_or(number));
}

void copy_into(PlannedBuffer& buffer, const PlannedBuffer& source, std::vector<std::string>& notes) {
  const Scalar from = source.data.type();
  const Scalar to = buffer.data.type();
  buffer.origin = source.origin;
  buffer.all_zero = source.all_zero;
  buffer.is_assumed_output = source.is_assumed_output;
  if (from == to) {
    std::ranges::copy(source.data.bytes(), buffer.data.bytes().begin());
    return;
  }
  try {
    const Array numbers = converted(source.data, to);
    std::ranges::copy(numbers.bytes(), buffer.data.bytes().begin());
  } catch (const Error& error) {
    fail(error.code(), "can't give it {} as {}: {}", source.name, to_string(to), error.what());
  }
  const bool may_round = detail::is_floating(to) && size_of(to) <= size_of(from);
  notes.push_back(fmt::format("{} is {} from {} to {}", source.name, may_round ? "rounded" : "converted",
                              to_string(from), to_string(to)));
}

/// For a global of a wider type, the same text would give numbers that were never rounded.
void copy_into(GlobalSetting& setting, const GlobalSetting& source) {
  const Scalar from = source.global->type.scalar;
  const Scalar to = setting.global->type.scalar;
  if (from == to || from == Scalar::none || to == Scalar::none || !setting.value.places.empty()) return;
  const std::size_t count = source.value.bytes.size() / size_of(from);
  if (count * size_of(to) != setting.value.bytes.size()) return;
  Array numbers = Array::uninitialized(from, {count});
  std::ranges::copy(source.value.bytes, numbers.bytes().begin());
  numbers = converted(numbers, to);
  std::ranges::copy(numbers.bytes(), setting.value.bytes.begin());
}

/// The buffer that was made for a parameter, as opposed to one that it only points into.
std::optional<std::size_t> own_buffer(const Plan& plan, const Binding& param) {
  if (param.places.size() != 1 || plan.buffers[param.places.front().buffer].name != param.name) return std::nullopt;
  if (param.text.starts_with('[')) return std::nullopt;  // It has to be made anew, with the reference's addresses.
  return param.places.front().buffer;
}

}  // namespace

SharedInputs::SharedInputs(const Job& checked, const KernelInfo& reference)
    : checked_(checked), kernel_(reference), targets_(targets_of(reference)), sources_(targets_.size()) {}

/// One that is no parameter's own.
std::optional<std::size_t> SharedInputs::extra_buffer(std::string_view name) const {
  const Plan& plan = checked_.plan;
  return std::ranges::count(plan.params, name, &Binding::name) == 0 ? plan.find_buffer(name) : std::nullopt;
}

void SharedInputs::match_parameters(const std::vector<bool>& is_own, std::span<const std::string> own_words) {
  const std::vector<Target> theirs = targets_of(*checked_.kernel);
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const Target& target = targets_[i];
    if (is_own[i]) continue;
    if (target.named && has_name(theirs, target.name)) {
      sources_[i] = static_cast<std::size_t>(std::ranges::find(theirs, target.name, &Target::name) - theirs.begin());
    } else if (const auto extra =
                   target.named && target.type.kind == TypeKind::pointer ? extra_buffer(target.name) : std::nullopt) {
      if (std::ranges::count(own_words, '@' + target.name) == 0) extras_[i] = *extra;
    } else if (i < theirs.size() && !has_name(targets_, theirs[i].name) && are_alike(target, theirs[i])) {
      sources_[i] = i;
      if (target.named && theirs[i].named) {
        notes_.push_back(fmt::format("{} stands for {}, by position", target.name, theirs[i].name));
      }
    }
  }
}

std::string SharedInputs::name_in_reference(const std::string& name, Request& request) {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const std::optional<std::size_t>& source = sources_[i];
    if (source && (checked_.plan.params[*source].name == name || name == fmt::format("arg{}", *source))) {
      return targets_[i].name;
    }
    if (extras_.contains(i) && targets_[i].name == name) return name;
  }
  const auto buffer = std::ranges::find(checked_.plan.buffers, name, &PlannedBuffer::name);
  if (buffer == checked_.plan.buffers.end()) return name;

  std::string unique = name;
  while (std::ranges::find(targets_, unique, &Target::name) != targets_.end()) unique += '_';
  if (copies_.emplace(unique, buffer - checked_.plan.buffers.begin()).second) {
    request.buffers.push_back(unique + '=' + blank_like(*buffer, {}));
  }
  return unique;
}

/// Rewrites each `@NAME`. In the reference's own words, its own names come first.
std::string SharedInputs::with_names_followed(std::string_view text, Request& request, bool is_own) {
  if (is_data_file(text)) return std::string(text);
  std::string result;
  for (std::size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@')) {
    result += text.substr(0, at + 1);
    text.remove_prefix(at + 1);
    const std::string name(text.begin(), std::ranges::find_if_not(text, detail::is_word));
    text.remove_prefix(name.size());
    const auto declares = [&](const std::string& option) { return split_name(option).name == name; };
    const bool is_its_own =
        is_own && ((has_name(targets_, name) && !extra_buffer(name)) || std::ranges::any_of(request.buffers, declares));
    result += is_its_own ? name : name_in_reference(name, request);
  }
  return result.append(text);
}

std::string SharedInputs::argument_for(std::size_t param, std::size_t source, Request& request) {
  const Binding& binding = checked_.plan.params[source];
  const Target& target = targets_[param];
  if (const auto buffer = own_buffer(checked_.plan, binding)) {
    if (target.type.kind == TypeKind::scalar && target.size != pointer_size) {
      fail(refused, "{} can't take the buffer {}; give it a value after the kernel's name", target.label(),
           binding.name);
    }
    copies_.emplace(target.name, *buffer);
    return blank_like(checked_.plan.buffers[*buffer], target);
  }
  const Type& type = checked_.kernel->params[source].type;
  if (type.kind == TypeKind::scalar && binding.places.empty() && size_of(type.scalar) == binding.bytes.size()) {
    return scalar_text(binding, type.scalar, target);
  }
  return with_names_followed(binding.text, request, false);
}

void SharedInputs::add_globals(Options& options, const Image& image) {
  std::vector<std::string> sets;
  for (const GlobalSetting& setting : checked_.settings) {
    const std::string& name = setting.global->name;
    if (std::ranges::any_of(options.sets, [&](const std::string& set) { return set.starts_with(name + '='); }))
      continue;
    if (std::ranges::find(image.globals(), name, &GlobalInfo::name) == image.globals().end()) {
      notes_.push_back(fmt::format("it has no global {}, so that isn't set", name));
      continue;
    }
    globals_.push_back(&setting);
    if (const auto buffer = own_buffer(checked_.plan, setting.value)) {
      copies_.emplace(name, *buffer);
      const Target target{.name = name, .type = image.global(name).type};
      sets.push_back(name + '=' + blank_like(checked_.plan.buffers[*buffer], target));
    } else {
      sets.push_back(name + '=' + with_names_followed(setting.value.text, options.request, false));
    }
  }
  options.sets.insert(options.sets.begin(), sets.begin(), sets.end());
}

void SharedInputs::complete(Options& options, const Image& image) {
  Request& request = options.request;
  const std::vector<std::string> own = gather_fields(std::exchange(request.arguments, {}), [&](std::string_view name) {
    const auto same = std::ranges::find(checked_.plan.params, name, &Binding::name);
    return same != checked_.plan.params.end() ? std::optional<std::string_view>(same->text) : std::nullopt;
  });
  std::vector<std::string> named;
  std::ranges::copy_if(own, std::back_inserter(named), [](const auto& word) { return !split_name(word).name.empty(); });
  std::vector<bool> is_own;
  for (const auto& text : match_arguments(kernel_, named)) is_own.push_back(text.has_value());
  match_parameters(is_own, own);
  for (const auto& [param, buffer] : extras_) {
    const Target& target = targets_[param];
    copies_.emplace(target.name, buffer);
    request.arguments.push_back(target.name + '=' + blank_like(checked_.plan.buffers[buffer], target));
  }

  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (const auto source = sources_[i]) {
      request.arguments.push_back(targets_[i].name + '=' + argument_for(i, *source, request));
    }
  }
  for (const std::string& word : own) request.arguments.push_back(with_names_followed(word, request, true));
  add_globals(options, image);
}

std::vector<BufferPair> SharedInputs::fill(Job& reference) const {
  Plan& plan = reference.plan;
  plan.notes.insert(plan.notes.end(), notes_.begin(), notes_.end());
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    Binding& param = plan.params[i];
    // A guess would show as a mismatch, and blame the wrong kernel.
    if (param.given == Given::assumed && targets_[i].named && targets_[i].type.kind == TypeKind::scalar) {
      fail(refused, "{} has nothing for its {}; put {}=VALUE after the kernel's name, within the quotes",
           checked_.kernel->name, targets_[i].label(), param.name);
    }
    const auto copy = copies_.find(param.name);
    if (copy != copies_.end()) param.text = checked_.plan.buffers[copy->second].origin;
  }
  for (GlobalSetting& setting : reference.settings) {
    for (const GlobalSetting* source : globals_) {
      if (source->global->name != setting.global->name) continue;
      copy_into(setting, *source);
      if (copies_.contains(setting.global->name)) setting.value.text = source->value.text;
    }
  }

  std::vector<BufferPair> pairs;
  for (std::size_t i = 0; i < plan.buffers.size(); ++i) {
    PlannedBuffer& buffer = plan.buffers[i];
    if (const auto copy = copies_.find(buffer.name); copy != copies_.end()) {
      const PlannedBuffer& source = checked_.plan.buffers[copy->second];
      if (source.data.count() != buffer.data.count()) {
        fail(refused, "its {} would hold {} numbers, and {} has {}", buffer.name, buffer.data.count(), source.name,
             source.data.count());
      }
      copy_into(buffer, source, plan.notes);
      pairs.push_back({.checked = copy->second, .reference = i});
    } else if (const auto same = checked_.plan.find_buffer(buffer.name);
               same && checked_.plan.buffers[*same].data.count() == buffer.data.count()) {
      pairs.push_back({.checked = *same, .reference = i});
    }
  }
  return pairs;
}

}  // namespace cukload::cli
