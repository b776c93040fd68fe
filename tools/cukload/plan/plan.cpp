#include "plan/plan.hpp"

#include "compile/signatures/struct_layouts.hpp"
#include "plan/draft.hpp"
#include "plan/expand.hpp"
#include "plan/fields.hpp"
#include "plan/kinds.hpp"
#include "plan/match.hpp"
#include "plan/tensor.hpp"
#include "plan/texture.hpp"
#include "plan/triton_launch.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "values/generate.hpp"

#include <algorithm>
#include <utility>

namespace cukload::cli {
namespace {

using detail::fail;

Array make_data(Recipe recipe, const PlannedBuffer& buffer, std::uint64_t seed, Plan* spent) {
  if (spent != nullptr && spent->seed == seed && recipe.generated() && !recipe.all_zero()) {
    const auto same = std::ranges::find_if(spent->buffers, [&](const PlannedBuffer& old) {
      return old.name == buffer.name && old.origin == buffer.origin && old.data.type() == recipe.type() &&
             old.data.bytes().size() == recipe.length() * recipe.element_size();
    });
    if (same != spent->buffers.end()) {
      Array data = std::move(same->data);
      spent->buffers.erase(same);
      return data;
    }
  }
  return std::move(recipe).make(random_key(seed, buffer.name));
}

PlannedBuffer table_buffer(const Target& target, const Table& table, const std::string& text) {
  PlannedBuffer buffer{.name = target.name,
                       .data = Array::uninitialized(Scalar::u8, {table.bytes.size()}),
                       .origin = text,
                       .read_only = target.type.read_only,
                       .element_size = table.layout->parts.front().size,
                       .layout = table.layout};
  std::ranges::copy(table.bytes, buffer.data.bytes().begin());
  return buffer;
}

/// Adds a value's own buffer, its notes and its assumptions to the plan. Its references are left to `follow`.
Binding add_value(Plan& plan, const Target& target, Value& value, Given given, Plan* spent = nullptr) {
  Binding binding{
      .name = target.name, .bytes = std::move(value.bytes), .text = value.text, .given = given, .tensor = value.tensor};
  plan.notes.insert(plan.notes.end(), value.notes.begin(), value.notes.end());
  plan.assumptions.insert(plan.assumptions.end(), value.assumptions.begin(), value.assumptions.end());
  if (value.table) {
    binding.places.push_back({.buffer = plan.buffers.size()});
    plan.buffers.push_back(table_buffer(target, *value.table, value.text));
  }
  if (!value.buffer) return binding;

  binding.places.push_back({.buffer = plan.buffers.size()});
  PlannedBuffer buffer{.name = target.name,
                       .origin = value.text,
                       .read_only = target.type.read_only,
                       .all_zero = value.buffer->all_zero(),
                       .element_size = value.buffer->element_size(),
                       .is_assumed_output = given == Given::assumed && value.is_output};
  buffer.data = make_data(std::move(*value.buffer), buffer, plan.seed, spent);
  plan.buffers.push_back(std::move(buffer));
  return binding;
}

/// The start of the buffer with that name, or where the pointer parameter with that name points.
std::optional<AddressPlace> place_named(const Plan& plan, std::string_view name) {
  for (std::size_t index = 0; index < plan.params.size(); ++index) {
    const Binding& param = plan.params[index];
    if (param.name != name && name != fmt::format("arg{}", index)) continue;
    if (param.places.size() != 1 || param.bytes.size() != pointer_size) return std::nullopt;
    return param.places.front();
  }
  const auto buffer = plan.find_buffer(name);
  return buffer ? std::optional(AddressPlace{.buffer = *buffer}) : std::nullopt;
}

[[noreturn]] void fail_no_buffer(const Plan& plan, const Target& target, const Reference& reference) {
  std::vector<std::string> names;
  names.reserve(plan.buffers.size());
  for (const PlannedBuffer& buffer : plan.buffers) names.push_back(buffer.name);
  const auto meant = detail::closest(reference.name, names);
  fail(ErrorCode::bad_argument, "can't use '@{}' for {}: no buffer has that name{} {}", reference.name, target.label(),
       meant ? fmt::format("; did you mean '{}'?", *meant) : ".",
       names.empty() ? "Make one with --buffer NAME=TYPE:VALUE" : "The buffers are " + detail::join(names, ", "));
}

AddressPlace follow(Plan& plan, const Target& whole, const Reference& reference) {
  const Target& target = reference.field ? *reference.field : whole;
  const auto start = place_named(plan, reference.name);
  if (!start) fail_no_buffer(plan, target, reference);
  PlannedBuffer& buffer = plan.buffers[start->buffer];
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

void follow_table(Plan& plan, const Target& target, const Value& value, const Binding& binding) {
  if (!value.table) return;
  for (const Reference& reference : value.table->references) {
    const AddressPlace place = follow(plan, target, reference);
    plan.buffers[binding.places.front().buffer].places.push_back(place);
  }
}

/// A reference may name a pointer that is itself one, so each waits until all that it names have their place.
void follow_references(Plan& plan, std::vector<Slot>& params) {
  const auto follow_all = [&](bool only_ready) {
    bool progressed = false;
    for (std::size_t index = 0; index < params.size(); ++index) {
      std::optional<Value>& value = params[index].value;
      const auto has_place = [&](const Reference& reference) { return place_named(plan, reference.name).has_value(); };
      if (!value || value->references.empty()) continue;
      if (only_ready && !std::ranges::all_of(value->references, has_place)) continue;
      for (const Reference& reference : std::exchange(value->references, {})) {
        plan.params[index].places.push_back(follow(plan, params[index].target, reference));
      }
      complete_tensor(plan, params[index].target, plan.params[index]);
      progressed = true;
    }
    return progressed;
  };
  while (follow_all(true)) continue;
  follow_all(false);  // What is left names no buffer, and this says which.
  for (std::size_t index = 0; index < params.size(); ++index) {
    if (const auto& value = params[index].value) follow_table(plan, params[index].target, *value, plan.params[index]);
  }
}

void check_total_size(const Settings& settings) {
  std::uint64_t total = 0;
  for (const auto* slots : {&settings.params, &settings.buffers}) {
    for (const Slot& slot : *slots) {
      if (slot.value && slot.value->buffer) total += slot.value->buffer->length() * slot.value->buffer->element_size();
    }
  }
  if (total > max_array_bytes()) {
    fail(ErrorCode::bad_argument, "the buffers need {} together, and this machine has {} of memory; give smaller sizes",
         detail::byte_size(total), detail::byte_size(max_array_bytes()));
  }
}

Settings read_defaults(const KernelInfo& kernel, const Request& file_defaults, const Settings& typed,
                       const Hints& hints) {
  try {
    return read_request(kernel, file_defaults, &typed, hints);
  } catch (const Error& error) {
    fail_in_comment(error);
  }
}

/// Fields that are typed go on top of the file's value.
Request with_whole_structs(const KernelInfo& kernel, Request request, const Request& file) {
  request.arguments = gather_fields(request.arguments, [&](std::string_view name) {
    const auto param = std::ranges::find(kernel.params, name, &Parameter::name);
    if (param == kernel.params.end()) return std::optional<std::string_view>();
    return match_arguments(kernel, file.arguments).at(static_cast<std::size_t>(param - kernel.params.begin()));
  });
  return request;
}

}  // namespace

void fail_in_comment(const Error& error) {
  fail(error.code(), "in the file's '// cukload:' comment: {}", error.what());
}

Plan make_plan(const KernelInfo& in_image, const Request& typed, const Request& file_defaults, const Hints& hints,
               Plan* spent) {
  const KernelInfo& kernel = hints.kernel ? *hints.kernel : in_image;
  Draft draft{.kernel = &kernel, .hints = hints};
  Request file = with_enumerator_numbers(kernel, with_whole_structs(kernel, file_defaults, {}), hints.enumerators);
  Request user = with_enumerator_numbers(kernel, with_whole_structs(kernel, typed, file), hints.enumerators);
  user.names.insert(file.names.begin(), file.names.end());
  file.names = user.names;
  Settings by_user = read_request(kernel, user, nullptr, hints);
  Settings by_file = read_defaults(kernel, file, by_user, hints);
  merge(draft, std::move(by_user), std::move(by_file));
  settle_names(draft);
  shape_launch(draft);
  shape_like_triton(draft);
  assume_missing(draft);
  check_total_size(draft.settings);

  Plan& plan = draft.plan;
  plan.signature = kernel.params;
  plan.names = final_names(draft);
  plan.seed = draft.settings.seed.value_or(0);
  for (Slot& slot : draft.settings.params) {
    if (slot.value) plan.params.push_back(add_value(plan, slot.target, *slot.value, slot.given, spent));
  }
  for (Slot& slot : draft.settings.buffers) {
    if (slot.value) add_value(plan, slot.target, *slot.value, slot.given, spent);
  }
  follow_references(plan, draft.settings.params);
  check_like_triton(plan, hints);
  return std::move(plan);
}

Binding bind_global(const GlobalInfo& global, std::string_view value, Plan& plan, const Hints& hints) {
  Target target{.name = global.name, .type = global.type, .size = global.size, .global = true};
  if (hints.layouts) target.layout = [&] { return hints.layouts->of(global); };
  Value read = read_value(target, expanded(target, value, plan.names), {}, plan.seed);
  if ((read.buffer || read.table) && plan.find_buffer(global.name)) {
    fail(ErrorCode::bad_argument,
         "can't make a buffer for the global {0}, as another has that name; give "
         "--buffer NAME=TYPE:VALUE and --set {0}=@NAME",
         global.name);
  }
  Binding binding = add_value(plan, target, read, Given::typed);
  for (const Reference& reference : read.references) binding.places.push_back(follow(plan, target, reference));
  follow_table(plan, target, read, binding);
  complete_tensor(plan, target, binding);
  return binding;
}

}  // namespace cukload::cli
