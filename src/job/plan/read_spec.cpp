// Reads one `LaunchSpec` against a kernel's parameters.

#include "job/plan/arguments/expand.hpp"
#include "job/plan/arguments/match.hpp"
#include "job/plan/arguments/typed_value.hpp"
#include "job/plan/draft.hpp"
#include "job/values/number.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::job {
namespace {

using detail::fail;

Dim3 parse_extents(std::string_view text) {
  const std::vector<std::string_view> parts = detail::split(text, ',');
  if (parts.size() > 3 || (detail::contains(text, "x") && !detail::contains(text, "0x"))) {
    fail(ErrorCode::bad_argument, "it takes X, X,Y or X,Y,Z");
  }
  std::array<std::uint64_t, 3> extents{1, 1, 1};
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    extents.at(axis) = parse_count(parts[axis]);
    if (extents.at(axis) == 0 || extents.at(axis) >= std::uint64_t{1} << 31U) {
      fail(ErrorCode::bad_argument, "an extent is from 1 to 2,147,483,647, not {}", parts[axis]);
    }
  }
  return {extents[0], extents[1], extents[2]};
}

int parse_int(std::string_view text) { return static_cast<int>(detail::to_double(parse_as(text, Scalar::i32))); }

/// An option that takes numbers.
struct NumberOption {
  std::string_view name;
  std::optional<Formula> LaunchSpec::* written;
  /// With no text, it unsets the option.
  void (*set)(LaunchSettings&, const std::string* text);
};

template <auto Member, auto Parse>
void set(LaunchSettings& settings, const std::string* text) {
  settings.*Member = {};
  if (text != nullptr) settings.*Member = Parse(*text);
}

constexpr auto number_options = std::to_array<NumberOption>({
    {"--block", &LaunchSpec::block, set<&LaunchSettings::block, parse_extents>},
    {"--grid", &LaunchSpec::grid, set<&LaunchSettings::grid, parse_extents>},
    {"--shared", &LaunchSpec::shared, set<&LaunchSettings::shared, parse_count>},
    {"--cluster", &LaunchSpec::cluster, set<&LaunchSettings::cluster, parse_extents>},
    {"--priority", &LaunchSpec::priority, set<&LaunchSettings::priority, parse_int>},
    {"--carveout", &LaunchSpec::carveout, set<&LaunchSettings::carveout, parse_int>},
    {"--seed", &LaunchSpec::seed, set<&LaunchSettings::seed, parse_count>},
});

bool has_slot(std::span<const ArgumentSlot> slots, std::string_view name) {
  return std::ranges::any_of(slots, [name](const ArgumentSlot& slot) { return slot.target.name == name; });
}

/// Text is only noted, since it may use the other arguments.
void give(ArgumentSlot& slot, const ArgumentValue& value) {
  if (const auto* array = std::get_if<HostArray>(&value)) {
    slot.value = read_host_array(slot.target, *array);
  } else {
    slot.written = spelled_for(slot.target, value);
  }
}

ArgumentSlot read_buffer(const LaunchSettings& settings, const ArgumentSpec& buffer, const NameTable& names) {
  const std::string& name = buffer.name;
  const std::string text = text_of(buffer.value);
  if (name.empty() || !buffer.field.empty()) {
    fail(ErrorCode::bad_argument, "--buffer takes NAME=TYPE:VALUE, such as table=f32:rand:256, not '{}'",
         text_of(buffer));
  }
  if (has_slot(settings.buffers, name)) fail(ErrorCode::bad_argument, "--buffer {} is given twice; keep one", name);
  for (std::size_t index = 0; index < settings.params.size(); ++index) {
    if (name != settings.params[index].target.name && name != fmt::format("arg{}", index)) continue;
    fail(ErrorCode::bad_argument, "--buffer {} has a parameter's name; rename it, or leave out --buffer", name);
  }
  ArgumentSlot slot{
      .target = {.name = name, .type = {.kind = TypeKind::pointer, .name = "--buffer"}, .size = pointer_size}};
  give(slot, buffer.value);
  if (slot.written) read_slot(slot, names, settings.written.folder);
  if (slot.value ? !slot.value->buffer : split_type(text).value.starts_with('@')) {
    fail(ErrorCode::bad_argument, "--buffer {} needs numbers of its own, not '{}'", name, text);
  }
  return slot;
}

Shape shape_in_elements(const PlannedBuffer& buffer) {
  if (buffer.element_size == detail::size_of(buffer.data.type())) return buffer.data.shape();
  return {buffer.data.bytes().size() / buffer.element_size};
}

/// The shape of the buffer that a pointer or tensor map has, or of what is left of the one that it points into.
std::optional<Shape> shape_behind(const LaunchSettings& settings, const ParsedValue& value, std::size_t hops_left) {
  if (value.buffer) return value.buffer->shape();
  if (value.table) return Shape{value.table->layout->count};
  if ((!value.pointer && !value.tensor) || value.references.empty() || hops_left == 0) return std::nullopt;
  const BufferReference& reference = value.references.front();
  const auto rest_of = [](const ParameterFacts& whole, std::uint64_t skipped) -> std::optional<Shape> {
    if (!whole.shape || skipped == 0) return whole.shape;
    return Shape{whole.length() - std::min(whole.length(), skipped)};
  };
  const BufferSet* const earlier = settings.earlier_buffers;
  if (const auto place = earlier != nullptr ? earlier->locate(reference.name) : std::nullopt) {
    const PlannedBuffer& buffer = (*earlier)[place->buffer];
    return rest_of({.shape = shape_in_elements(buffer)}, place->offset / buffer.element_size + reference.elements);
  }
  for (const auto* slots : {&settings.params, &settings.buffers}) {
    for (std::size_t index = 0; index < slots->size(); ++index) {
      const ArgumentSlot& slot = (*slots)[index];
      const bool by_position = slots == &settings.params && reference.name == fmt::format("arg{}", index);
      if (!slot.value || (slot.target.name != reference.name && !by_position)) continue;
      return rest_of({.shape = shape_behind(settings, *slot.value, hops_left - 1)}, reference.elements);
    }
  }
  return std::nullopt;
}

}  // namespace

std::string read_slot(ArgumentSlot& slot, const NameTable& names, const std::filesystem::path& folder) {
  const std::string written = slot.written.value_or("");
  Expansion expansion = expand_value(slot.target, written, names);
  slot.uses_variables = expansion.uses_variables;
  slot.size_uses_variables = expansion.size_uses_variables;
  if (!expansion.undecided.empty()) {
    slot.value.reset();
  } else if (!slot.value || expansion.text != slot.numbers) {
    try {
      slot.value = read_value(slot.target, expansion.text, folder);
    } catch (const Error& error) {
      if (expansion.text == written) throw;
      fail(error.code(), "{} (from '{}')", error.what(), written);
    }
    slot.numbers = std::move(expansion.text);
  }
  return expansion.undecided;
}

std::string read_options(LaunchSettings& settings, const NameTable& names, OptionsToRead reading) {
  std::string undecided;
  for (const NumberOption& option : number_options) {
    const std::optional<Formula>& formula = settings.written.*option.written;
    if (!formula) continue;
    try {
      const Expansion expansion = expand_integers(formula->text, names);
      if (reading == OptionsToRead::those_with_variables && !expansion.uses_variables) continue;
      option.set(settings, expansion.undecided.empty() ? &expansion.text : nullptr);
      if (undecided.empty()) undecided = expansion.undecided;
    } catch (const Error& error) {
      fail(error.code(), "can't use '{}' for {}: {}", formula->text, option.name, error.what());
    }
  }
  return undecided;
}

void merge_written(LaunchSpec& typed, const LaunchSpec& by_file) {
  for (const NumberOption& option : number_options) {
    if (!(typed.*option.written)) typed.*option.written = by_file.*option.written;
  }
}

LaunchSettings read_spec(const KernelInfo& kernel, const LaunchSpec& spec, const LaunchSettings* overriding,
                         const LaunchHints& hints) {
  const ValueSource given = overriding == nullptr ? ValueSource::typed : ValueSource::by_file;
  const auto matched = match_arguments(kernel, spec.arguments);
  LaunchSettings settings{.cooperative = spec.cooperative, .dependent = spec.dependent, .written = spec};
  for (ValueTarget& target : targets_of(kernel)) {
    const std::size_t index = settings.params.size();
    if (hints.layouts) {
      target.layout = [&hints, &kernel, index] { return hints.layouts->of(kernel, index); };
      target.type = hints.layouts->type_of(kernel, index);
    }
    ArgumentSlot& slot = settings.params.emplace_back(ArgumentSlot{.target = std::move(target)});
    const ArgumentSpec* const argument = matched[index];
    if (argument == nullptr) continue;
    if (overriding != nullptr && overriding->params[index].stated() && is_data_file(text_of(argument->value))) continue;
    give(slot, argument->value);
    slot.given = given;
  }
  const NameTable names = names_of(settings);
  for (ArgumentSlot& slot : settings.params) {
    if (slot.written) read_slot(slot, names, spec.folder);
  }
  for (const ArgumentSpec& buffer : spec.buffers) {
    if (overriding != nullptr && has_slot(overriding->buffers, buffer.name)) continue;
    settings.buffers.push_back(read_buffer(settings, buffer, names));
    settings.buffers.back().given = given;
  }
  read_options(settings, names, OptionsToRead::all);
  return settings;
}

std::vector<ParameterFacts> facts_of(const LaunchSettings& settings) {
  std::vector<ParameterFacts> facts;
  for (const ArgumentSlot& slot : settings.params) {
    const ParsedValue* const value = slot.value ? &*slot.value : nullptr;
    ParameterFacts& fact = facts.emplace_back(
        ParameterFacts{.name = slot.target.name, .role = role_of(slot.target, value), .named = slot.target.named});
    fact.size = fact.role == ParameterRole::pointer ? slot.target.type.element_size : slot.target.size;
    if (value == nullptr) continue;
    if (value->tensor) fact.role = ParameterRole::pointer;  // Its shape tells the sizes, as a buffer's does.
    if (value->buffer) fact.size = value->buffer->element_size();
    fact.shape = shape_behind(settings, *value, settings.params.size());
    if (value->number && !detail::is_floating(value->number->type)) {
      fact.number = detail::to_double(*value->number) < 0 ? 0 : saturating_product(value->number->bits, 1);
    }
  }
  return facts;
}

}  // namespace cukload::job
