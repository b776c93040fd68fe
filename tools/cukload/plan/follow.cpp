// Keeps what was written as an expression in step with the names in it, as those are overridden or assumed.

#include "plan/draft.hpp"
#include "plan/expand.hpp"
#include "plan/field_values.hpp"
#include "plan/launch_shape.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <array>

namespace cukload::cli {
namespace {

/// Nothing for a parameter that is no number.
std::optional<Definition> definition_of(const Slot& slot) {
  const Type& type = slot.target.type;
  if (type.kind == TypeKind::pointer) return std::nullopt;
  if (slot.value && !slot.follows) {
    if (!slot.value->number) return std::nullopt;
    return Definition{.text = to_string(*slot.value->number), .variable = true};
  }
  if (!slot.written) {
    return type.kind == TypeKind::aggregate ? std::nullopt : std::optional(Definition{.variable = true});
  }
  const TypedText typed = split_type(*slot.written);
  if (!is_one_number(typed.value)) return std::nullopt;
  return Definition{.text = std::string(typed.value),
                    .division = division_for(typed.type == Scalar::none ? type.scalar : typed.type),
                    .variable = true};
}

/// A struct's numbers, as `p.n`.
void add_fields(Names& names, const Slot& slot) {
  if (!slot.written || slot.target.type.kind != TypeKind::aggregate) return;
  std::optional<Fields> fields;
  try {
    fields = split_fields(slot.target, *slot.written);
  } catch (const Error&) {
    return;  // Reading its value reports that.
  }
  for (const Field& field : fields.value_or(Fields{}).given) {
    const std::string_view text = split_type(field.text).value;
    if (field.layout->kind != detail::Layout::Kind::number || !is_one_number(text)) continue;
    names[slot.target.name + field.path] = {.text = std::string(enumerator_value(*field.layout, text).value_or(text)),
                                            .division = division_for(field.layout->type.scalar),
                                            .variable = true};
  }
}

void add_params(Names& names, const Settings& settings) {
  for (std::size_t index = 0; index < settings.params.size(); ++index) {
    if (const auto definition = definition_of(settings.params[index])) names[fmt::format("arg{}", index)] = *definition;
  }
  // A parameter may be called arg1 without being the second.
  for (const Slot& slot : settings.params) {
    if (const auto definition = definition_of(slot)) names[slot.target.name] = *definition;
    add_fields(names, slot);
  }
}

/// `text` is as `--block` takes it, or nothing while that is undecided.
void add_extents(Names& names, std::string_view prefix, const std::optional<std::string>& text) {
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

/// Returns the first name that is waited for, if any is.
std::string follow_slots(std::vector<Slot>& slots, const Names& names) {
  std::string undecided;
  for (Slot& slot : slots) {
    if (!slot.follows) continue;
    try {
      std::string waits_for = read_slot(slot, names);
      if (undecided.empty()) undecided = std::move(waits_for);
    } catch (const Error& error) {
      if (slot.given != Given::by_file) throw;
      fail_in_comment(error);
    }
  }
  return undecided;
}

void assume_block(Draft& draft) {
  const Dim3 block = usual_block(draft, draft.problem);
  draft.settings.block = block;
  draft.plan.assumptions.push_back(
      fmt::format("--block {}, {}", extents_text(block),
                  draft.kernel->required_block.given() ? "which the kernel requires" : "as an expression needs it"));
}

Slot& param_named(Settings& settings, std::string_view name) {
  for (Slot& slot : settings.params) {
    if (slot.target.name == name) return slot;
  }
  for (std::size_t index = 0; index < settings.params.size(); ++index) {
    if (name == fmt::format("arg{}", index) && !settings.params[index].stated()) return settings.params[index];
  }
  detail::fail(ErrorCode::bad_argument, "an expression needs {}, which has no value; give it one", name);
}

}  // namespace

Names names_of(const Settings& settings) {
  Names names = settings.written.names;
  add_params(names, settings);
  add_extents(names, "block", settings.written.block ? settings.written.block : text_if_given(settings.block));
  return names;
}

Names final_names(const Draft& draft) {
  Names names = draft.settings.written.names;
  add_params(names, draft.settings);
  add_extents(names, "block", text_if_given(draft.plan.config.block));
  add_extents(names, "grid", text_if_given(draft.plan.config.grid));
  // Another plan may take these as its constants, under parameters of its own.
  for (std::size_t index = 0; index < draft.settings.params.size(); ++index) {
    const Slot& slot = draft.settings.params[index];
    if (!slot.value || !slot.value->number) continue;
    const Definition number{.text = to_string(*slot.value->number)};
    names[slot.target.name] = number;
    if (!slot.follows) continue;
    if (Definition& alias = names[fmt::format("arg{}", index)]; alias.variable) alias = number;
  }
  return names;
}

std::string follow_names(Settings& settings) {
  const Names names = names_of(settings);
  const std::array waits{follow_slots(settings.params, names), follow_slots(settings.buffers, names),
                         read_options(settings, names, Reading::those_that_follow)};
  for (const std::string& undecided : waits) {
    if (!undecided.empty()) return undecided;
  }
  return {};
}

void settle_names(Draft& draft) {
  std::string undecided = follow_names(draft.settings);
  if (undecided.empty()) return;
  for (; !undecided.empty(); undecided = follow_names(draft.settings)) {
    if (undecided.starts_with("block.")) {
      assume_block(draft);
    } else {
      assume_param(draft, param_named(draft.settings, undecided));
    }
  }
  const std::string source = draft.problem.source;
  measure_draft(draft);
  if (draft.problem.source.empty()) draft.problem.source = source;
}

}  // namespace cukload::cli
