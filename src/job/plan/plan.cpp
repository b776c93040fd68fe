#include "job/plan/plan.hpp"

#include "job/plan/arguments/expand.hpp"
#include "job/plan/arguments/fields.hpp"
#include "job/plan/arguments/match.hpp"
#include "job/plan/arguments/special_types.hpp"
#include "job/plan/arguments/tensor.hpp"
#include "job/plan/arguments/texture.hpp"
#include "job/plan/arguments/typed_value.hpp"
#include "job/plan/draft.hpp"
#include "job/plan/triton/triton_launch.hpp"
#include "job/values/generate.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::job {
namespace {

using detail::fail;

Array make_data(ArrayRecipe recipe, const PlannedBuffer& buffer, std::uint64_t seed, BufferSet* previous) {
  if (previous != nullptr && recipe.generated() && !recipe.all_zero()) {
    const auto same = std::ranges::find_if(*previous, [&](const PlannedBuffer& old) {
      return old.name == buffer.name && old.origin == buffer.origin && old.seed == seed &&
             old.data.type() == recipe.type() && old.data.bytes().size() == recipe.length() * recipe.element_size();
    });
    if (same != previous->end()) return std::exchange(*same, {}).data;
  }
  return std::move(recipe).make(random_key(seed, buffer.name));
}

PlannedBuffer table_buffer(const ValueTarget& target, const AggregateArray& table, const std::string& text) {
  return {.name = target.name,
          .data = Array::from_bytes(Scalar::u8, table.bytes),
          .origin = text,
          .read_only = target.type.read_only,
          .element_size = table.layout->parts.front().size,
          .layout = table.layout};
}

/// Adds a value's own buffer to the set, and its notes and assumptions to the plan. Its references are left to
/// `resolve_reference`.
Binding add_value(Plan& plan, BufferSet& buffers, const ValueTarget& target, ParsedValue& value, ValueSource given,
                  BufferSet* previous = nullptr) {
  Binding binding{
      .name = target.name, .bytes = std::move(value.bytes), .text = value.text, .given = given, .tensor = value.tensor};
  plan.notes.insert(plan.notes.end(), value.notes.begin(), value.notes.end());
  plan.assumptions.insert(plan.assumptions.end(), value.assumptions.begin(), value.assumptions.end());
  if (value.table) binding.places.push_back({.buffer = buffers.add(table_buffer(target, *value.table, value.text))});
  if (!value.buffer) return binding;

  PlannedBuffer buffer{.name = target.name,
                       .origin = value.text,
                       .read_only = target.type.read_only,
                       .all_zero = value.is_zero || value.buffer->all_zero(),
                       .element_size = value.buffer->element_size(),
                       .is_assumed_output = value.is_output || value.buffer->is_output(),
                       .seed = value.buffer->generated() ? std::optional(plan.seed) : std::nullopt};
  buffer.data = make_data(std::move(*value.buffer), buffer, plan.seed, previous);
  binding.places.push_back({.buffer = buffers.add(std::move(buffer))});
  return binding;
}

/// The start of the buffer with that name, or where the pointer parameter with that name points.
std::optional<AddressPlace> place_named(const Plan& plan, const BufferSet& buffers, std::string_view name) {
  // In `x=@sums sums=@total`, the name sums keeps the meaning that an earlier launch gave it.
  if (const auto earlier = buffers.has_earlier_launch() ? buffers.locate(name) : std::nullopt) return earlier;
  for (std::size_t index = 0; index < plan.params.size(); ++index) {
    const Binding& param = plan.params[index];
    if (param.name != name && name != fmt::format("arg{}", index)) continue;
    if (param.places.empty()) break;
    if (param.places.size() != 1 || param.bytes.size() != pointer_size) return std::nullopt;
    return param.places.front();
  }
  return buffers.locate(name);
}

[[noreturn]] void fail_no_buffer(const BufferSet& buffers, const ValueTarget& target,
                                 const BufferReference& reference) {
  const std::vector<std::string> names = buffers.names();
  const auto meant = detail::closest(reference.name, names);
  fail(ErrorCode::bad_argument, "can't use '@{}' for {}: no buffer has that name{} {}", reference.name, target.label(),
       meant ? fmt::format("; did you mean '{}'?", *meant) : ".",
       names.empty() ? "Make one with --buffer NAME=TYPE:VALUE" : "The buffers are " + detail::join(names, ", "));
}

AddressPlace resolve_reference(Plan& plan, BufferSet& buffers, const ValueTarget& whole,
                               const BufferReference& reference) {
  const ValueTarget& target = reference.field ? *reference.field : whole;
  const auto start = place_named(plan, buffers, reference.name);
  if (!start) fail_no_buffer(buffers, target, reference);
  PlannedBuffer& buffer = buffers[start->buffer];
  const std::size_t length = (buffer.data.bytes().size() - start->offset) / buffer.element_size;
  if (reference.elements > length) {
    fail(ErrorCode::bad_argument, "can't use '@{}+{}' for {}: {} has only {}", reference.name, reference.elements,
         target.label(), reference.name, detail::counted(length, "element"));
  }
  if (reference.texture) {
    return {.at = reference.at,
            .buffer = start->buffer,
            .texture = complete_texture(*reference.texture, target, buffer, start->offset)};
  }
  const Type& type = target.type;
  if (type.kind == TypeKind::pointer && type.scalar != Scalar::none && type.scalar != buffer.data.type()) {
    plan.notes.push_back(fmt::format("{} reads the {} of {} as {}, unconverted", target.name,
                                     to_string(buffer.data.type()), buffer.name, to_string(type.scalar)));
  }
  buffer.read_only = buffer.read_only && type.read_only;
  return {
      .at = reference.at, .buffer = start->buffer, .offset = start->offset + reference.elements * buffer.element_size};
}

void resolve_table(Plan& plan, BufferSet& buffers, const ValueTarget& target, const ParsedValue& value,
                   const Binding& binding) {
  if (!value.table) return;
  for (const BufferReference& reference : value.table->references) {
    const AddressPlace place = resolve_reference(plan, buffers, target, reference);
    buffers[binding.places.front().buffer].places.push_back(place);
  }
}

/// `@NAME` may name a pointer that is itself given as `@OTHER`, so each is resolved only after those that it names.
void resolve_references(Plan& plan, BufferSet& buffers, std::vector<ArgumentSlot>& params) {
  const auto resolve_all = [&](bool only_ready) {
    bool progressed = false;
    for (std::size_t index = 0; index < params.size(); ++index) {
      std::optional<ParsedValue>& value = params[index].value;
      const auto has_place = [&](const BufferReference& reference) {
        return place_named(plan, buffers, reference.name).has_value();
      };
      if (!value || value->references.empty()) continue;
      if (only_ready && !std::ranges::all_of(value->references, has_place)) continue;
      for (const BufferReference& reference : std::exchange(value->references, {})) {
        plan.params[index].places.push_back(resolve_reference(plan, buffers, params[index].target, reference));
      }
      complete_tensor(buffers, params[index].target, plan.params[index]);
      progressed = true;
    }
    return progressed;
  };
  while (resolve_all(true)) continue;
  resolve_all(false);  // Any remaining reference names no buffer, so this throws.
  for (std::size_t index = 0; index < params.size(); ++index) {
    if (const auto& value = params[index].value)
      resolve_table(plan, buffers, params[index].target, *value, plan.params[index]);
  }
}

void check_total_size(const LaunchSettings& settings) {
  std::uint64_t total = 0;
  for (const auto* slots : {&settings.params, &settings.buffers}) {
    for (const ArgumentSlot& slot : *slots) {
      if (slot.value && slot.value->buffer) total += slot.value->buffer->length() * slot.value->buffer->element_size();
    }
  }
  if (total > max_array_bytes()) {
    fail(ErrorCode::bad_argument, "the buffers need {} together, and this machine has {} of memory; give smaller sizes",
         detail::byte_size(total), detail::byte_size(max_array_bytes()));
  }
}

void add_aliases(const Plan& plan, BufferSet& buffers) {
  for (std::size_t index = 0; index < plan.params.size(); ++index) {
    const Binding& param = plan.params[index];
    if (param.places.size() != 1) continue;
    const AddressPlace place{.buffer = param.places.front().buffer, .offset = param.places.front().offset};
    buffers.add_alias(param.name, place);
    buffers.add_alias(fmt::format("arg{}", index), place);
  }
}

LaunchSettings read_defaults(const KernelInfo& kernel, const LaunchSpec& file_defaults, const LaunchSettings& typed,
                             const LaunchHints& hints) {
  try {
    return read_spec(kernel, file_defaults, &typed, hints);
  } catch (const Error& error) {
    fail_in_comment(error);
  }
}

/// Fields that are typed go on top of the file's value.
LaunchSpec with_whole_structs(const KernelInfo& kernel, LaunchSpec spec, const LaunchSpec& file) {
  spec.arguments = gather_fields(spec.arguments, [&](std::string_view name) {
    const auto param = std::ranges::find(kernel.params, name, &Parameter::name);
    if (param == kernel.params.end()) return std::string();
    const ArgumentSpec* whole =
        match_arguments(kernel, file.arguments).at(static_cast<std::size_t>(param - kernel.params.begin()));
    return whole != nullptr ? text_of(whole->value) : std::string();
  });
  return spec;
}

}  // namespace

void fail_in_comment(const Error& error) {
  fail(error.code(), "in the file's '// cukload:' comment: {}", error.what());
}

Plan make_plan(const KernelInfo& in_image, BufferSet& buffers, const LaunchSpec& typed, const LaunchSpec& file_defaults,
               const LaunchHints& hints, BufferSet* previous) {
  const KernelInfo& kernel = hints.kernel ? *hints.kernel : in_image;
  PlanDraft draft{.kernel = &kernel, .hints = hints};
  LaunchSpec file = with_enumerator_numbers(kernel, with_whole_structs(kernel, file_defaults, {}), hints.enumerators);
  LaunchSpec user = with_enumerator_numbers(kernel, with_whole_structs(kernel, typed, file), hints.enumerators);
  user.names.insert(file.names.begin(), file.names.end());
  file.names = user.names;
  LaunchSettings by_user = read_spec(kernel, user, nullptr, hints);
  LaunchSettings by_file = read_defaults(kernel, file, by_user, hints);
  by_user.earlier_buffers = &buffers;
  merge(draft, std::move(by_user), std::move(by_file));
  assume_undecided_names(draft);
  shape_launch(draft);
  shape_like_triton(draft);
  assume_missing(draft);
  check_total_size(draft.settings);

  Plan& plan = draft.plan;
  plan.signature = kernel.params;
  plan.names = final_names(draft);
  plan.seed = draft.settings.seed.value_or(0);
  for (ArgumentSlot& slot : draft.settings.params) {
    if (slot.value) plan.params.push_back(add_value(plan, buffers, slot.target, *slot.value, slot.given, previous));
  }
  for (ArgumentSlot& slot : draft.settings.buffers) {
    if (slot.value) add_value(plan, buffers, slot.target, *slot.value, slot.given, previous);
  }
  resolve_references(plan, buffers, draft.settings.params);
  add_aliases(plan, buffers);
  check_like_triton(plan, buffers, hints);
  return std::move(plan);
}

Binding bind_global(const GlobalInfo& global, const ArgumentValue& value, Plan& plan, BufferSet& buffers,
                    const LaunchHints& hints) {
  ValueTarget target{.name = global.name, .type = global.type, .size = global.size, .global = true};
  if (hints.layouts) target.layout = [&] { return hints.layouts->of(global); };
  const auto* array = std::get_if<HostArray>(&value);
  ParsedValue read = array != nullptr
                         ? read_host_array(target, *array)
                         : read_value(target, expanded(target, spelled_for(target, value), plan.names), {}, plan.seed);
  if ((read.buffer || read.table) && buffers.find(global.name)) {
    fail(ErrorCode::bad_argument,
         "can't make a buffer for the global {0}, as another has that name; give "
         "--buffer NAME=TYPE:VALUE and --set {0}=@NAME",
         global.name);
  }
  Binding binding = add_value(plan, buffers, target, read, ValueSource::typed);
  for (const BufferReference& reference : read.references)
    binding.places.push_back(resolve_reference(plan, buffers, target, reference));
  resolve_table(plan, buffers, target, read, binding);
  complete_tensor(buffers, target, binding);
  return binding;
}

}  // namespace cukload::job
