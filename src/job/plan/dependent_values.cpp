// Keeps what was written as an expression in step with the names in it, as those are overridden or assumed.

#include "job/plan/arguments/expand.hpp"
#include "job/plan/arguments/field_values.hpp"
#include "job/plan/draft.hpp"
#include "job/plan/launch_shape.hpp"
#include "support/fail.hpp"

#include <array>

namespace cukload::job {
namespace {

/// Nothing for a parameter that is no number.
std::optional<NameDefinition> definition_of(const ArgumentSlot& slot) {
  const Type& type = slot.target.type;
  if (type.kind == TypeKind::pointer) return std::nullopt;
  if (slot.value && !slot.uses_variables) {
    if (!slot.value->number) return std::nullopt;
    return NameDefinition{.text = to_string(*slot.value->number), .variable = true};
  }
  if (!slot.written) {
    return type.kind == TypeKind::aggregate ? std::nullopt : std::optional(NameDefinition{.variable = true});
  }
  const TypedText typed = split_type(*slot.written);
  if (!is_one_number(typed.value)) return std::nullopt;
  return NameDefinition{.text = std::string(typed.value),
                        .division = division_for(typed.type == Scalar::none ? type.scalar : typed.type),
                        .variable = true};
}

/// A struct's numbers, as `p.n`.
void add_fields(NameTable& names, const ArgumentSlot& slot) {
  if (!slot.written || slot.target.type.kind != TypeKind::aggregate) return;
  std::optional<FieldTexts> fields;
  try {
    fields = split_fields(slot.target, *slot.written);
  } catch (const Error&) {
    return;  // Reading its value reports that.
  }
  for (const Field& field : fields.value_or(FieldTexts{}).given) {
    const std::string_view text = split_type(field.text).value;
    if (field.layout->kind != detail::Layout::Kind::number || !is_one_number(text)) continue;
    names[slot.target.name + field.path] = {.text = std::string(enumerator_value(*field.layout, text).value_or(text)),
                                            .division = division_for(field.layout->type.scalar),
                                            .variable = true};
  }
}

void add_params(NameTable& names, const LaunchSettings& settings) {
  for (std::size_t index = 0; index < settings.params.size(); ++index) {
    if (const auto definition = definition_of(settings.params[index])) names[fmt::format("arg{}", index)] = *definition;
  }
  // A parameter may be called arg1 without being the second.
  for (const ArgumentSlot& slot : settings.params) {
    if (const auto definition = definition_of(slot)) names[slot.target.name] = *definition;
    add_fields(names, slot);
  }
}

/// `text` is as `--block` takes it, or nothing while that is undecided.
void add_extents(NameTable& names, std::string_view prefix, const std::optional<std::string>& text) {
  std::vector<std::string_view> parts;
  if (text) parts = split_outside(*text, ',');
  parts.resize(3, "1");
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    names[fmt::format("{}.{}", prefix, std::string_view("xyz").at(axis))] = {
        .text = text ? std::optional<std::string>(parts[axis]) : std::nullopt, .variable = true};
  }
}

std::optional<std::string> text_if_given(Dim3 extents) {
  return extents.given() ? std::optional(extents_text(extents)) : std::nullopt;
}

/// Returns the first undecided name that a slot needs, or an empty string.
std::string evaluate_slots(std::vector<ArgumentSlot>& slots, const NameTable& names) {
  std::string undecided;
  for (ArgumentSlot& slot : slots) {
    if (!slot.uses_variables) continue;
    try {
      std::string waits_for = read_slot(slot, names);
      if (undecided.empty()) undecided = std::move(waits_for);
    } catch (const Error& error) {
      if (slot.given != ValueSource::by_file) throw;
      fail_in_comment(error);
    }
  }
  return undecided;
}

void assume_block(PlanDraft& draft) {
  const Dim3 block = usual_block(draft, draft.problem);
  draft.settings.block = block;
  draft.plan.assumptions.push_back(
      fmt::format("--block {}, {}", extents_text(block),
                  draft.kernel->required_block.given() ? "which the kernel requires" : "as an expression needs it"));
}

ArgumentSlot& param_named(LaunchSettings& settings, std::string_view name) {
  for (ArgumentSlot& slot : settings.params) {
    if (slot.target.name == name) return slot;
  }
  for (std::size_t index = 0; index < settings.params.size(); ++index) {
    if (name == fmt::format("arg{}", index) && !settings.params[index].stated()) return settings.params[index];
  }
  detail::fail(ErrorCode::bad_argument, "an expression needs {}, which has no value; give it one", name);
}

}  // namespace

NameTable names_of(const LaunchSettings& settings) {
  NameTable names = settings.written.names;
  add_params(names, settings);
  add_extents(names, "block", settings.written.block ? settings.written.block->text : text_if_given(settings.block));
  return names;
}

NameTable final_names(const PlanDraft& draft) {
  NameTable names = draft.settings.written.names;
  add_params(names, draft.settings);
  add_extents(names, "block", text_if_given(draft.plan.config.block));
  add_extents(names, "grid", text_if_given(draft.plan.config.grid));
  // Another plan may take these as its constants, under parameters of its own.
  for (std::size_t index = 0; index < draft.settings.params.size(); ++index) {
    const ArgumentSlot& slot = draft.settings.params[index];
    if (!slot.value || !slot.value->number) continue;
    const NameDefinition number{.text = to_string(*slot.value->number)};
    names[slot.target.name] = number;
    if (!slot.uses_variables) continue;
    if (NameDefinition& alias = names[fmt::format("arg{}", index)]; alias.variable) alias = number;
  }
  return names;
}

std::string evaluate_dependents(LaunchSettings& settings) {
  const NameTable names = names_of(settings);
  const std::array waits{evaluate_slots(settings.params, names), evaluate_slots(settings.buffers, names),
                         read_options(settings, names, OptionsToRead::those_with_variables)};
  for (const std::string& undecided : waits) {
    if (!undecided.empty()) return undecided;
  }
  return {};
}

void assume_undecided_names(PlanDraft& draft) {
  std::string undecided = evaluate_dependents(draft.settings);
  if (undecided.empty()) return;
  for (; !undecided.empty(); undecided = evaluate_dependents(draft.settings)) {
    if (undecided.starts_with("block.")) {
      assume_block(draft);
    } else {
      assume_param(draft, param_named(draft.settings, undecided));
    }
  }
  const std::string source = draft.problem.source;
  update_problem_size(draft);
  if (draft.problem.source.empty()) draft.problem.source = source;
}

}  // namespace cukload::job
