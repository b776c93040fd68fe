// Applies the typed spec over the file's defaults. The defaults assume each other, so a typed size that differs from
// the file's also changes the file's other sizes and its grid.

#include "job/plan/arguments/expand.hpp"
#include "job/plan/draft.hpp"
#include "job/plan/launch_shape.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::job {
namespace {

using detail::counted;

/// What the file alone would have launched.
struct DefaultLaunch {
  std::vector<ParameterFacts> facts;
  ProblemSize problem;
  Dim3 block;
};

struct SizeChange {
  bool any = false;
  bool in_buffer = false;  ///< A main buffer has a length that the file's size parameters don't describe.
};

SizeChange find_change(const LaunchSettings& settings, const DefaultLaunch& by_default) {
  const std::vector<ParameterFacts> facts = facts_of(settings);
  SizeChange change;
  for (std::size_t index = 0; index < facts.size(); ++index) {
    if (settings.params[index].given != ValueSource::typed) continue;
    const ParameterFacts& now = facts[index];
    const ParameterFacts& old = by_default.facts[index];
    if (now.number && now.role != ParameterRole::other && now.number != by_default.problem.values[index])
      change.any = true;

    const std::uint64_t old_length = old.shape ? old.length() : by_default.problem.length;
    const bool is_main = old.shape ? old_length >= by_default.problem.least : now.length() != 1;
    const bool is_matrix = by_default.problem.kind == ProblemSize::Kind::matrix;
    if (!now.shape || !is_main || now.length() == old_length || settings.params[index].size_uses_variables) continue;
    // Which product of a matrix's extents a buffer has is known only from the file.
    if (is_matrix && !old.shape && now.length() >= by_default.problem.least) continue;
    change = {.any = true, .in_buffer = true};
  }
  return change;
}

ArrayRecipe* generated_by_file(ArgumentSlot& slot) {
  if (slot.given != ValueSource::by_file || !slot.value) return nullptr;
  std::optional<ArrayRecipe>& buffer = slot.value->buffer;
  return buffer && buffer->generated() ? &*buffer : nullptr;
}

void drop_sizes(PlanDraft& draft, const DefaultLaunch& by_default) {
  for (std::size_t index = 0; index < by_default.facts.size(); ++index) {
    ArgumentSlot& slot = draft.settings.params[index];
    const ParameterRole role = by_default.facts[index].role;
    const bool describes_buffers = is_size(role) || role == ParameterRole::leading || role == ParameterRole::pitch;
    if (slot.given != ValueSource::by_file || !slot.value || slot.uses_variables || !describes_buffers ||
        !by_default.problem.values[index])
      continue;
    draft.plan.notes.push_back(fmt::format("the file's {}={} was set aside, as a buffer has another size",
                                           slot.target.name, slot.value->text));
    slot = {.target = slot.target};
  }
}

bool has_grown(const ProblemSize& before, const ProblemSize& after) {
  for (std::size_t index = 0; index < after.values.size(); ++index) {
    if (after.values[index] > before.values[index]) return true;
  }
  return after.length > before.length;
}

/// A tensor map's box was written for its buffer's shape, which resizing would flatten.
bool has_tensor_map_over(const LaunchSettings& settings, const ArgumentSlot& buffer) {
  return std::ranges::any_of(settings.params, [&](const ArgumentSlot& slot) {
    return slot.value && slot.value->tensor && slot.value->references.front().name == buffer.target.name;
  });
}

void resize_buffer(PlanDraft& draft, ArgumentSlot& slot, const ProblemSize& before) {
  ArrayRecipe* const recipe = generated_by_file(slot);
  if (recipe == nullptr || !slot.value || slot.size_uses_variables || has_tensor_map_over(draft.settings, slot)) return;
  const ProblemSize& after = draft.problem;
  const std::uint64_t length = recipe->length();
  const bool outgrown = has_grown(before, after) && length > 1 && length < after.length;
  if (length == after.length) return;
  if (length == before.length || (outgrown && (after.kind == ProblemSize::Kind::matrix || length > before.length))) {
    const std::string old_text = slot.value->text;
    const std::string type(old_text.substr(0, old_text.size() - recipe->text().size()));
    try {
      recipe->resize({after.length});
    } catch (const Error& error) {
      detail::fail(error.code(), "can't resize the file's {}={}: {}", slot.target.name, old_text, error.what());
    }
    slot.value->text = type + recipe->text();
    draft.plan.notes.push_back(fmt::format("the file's {}={} became {}, to follow the size that was given",
                                           slot.target.name, old_text, slot.value->text));
  } else if (outgrown) {
    draft.plan.notes.push_back(
        fmt::format("the file's {0}={1} was written for a smaller size; give {0}= if it must grow", slot.target.name,
                    slot.value->text));
  }
}

void follow_sizes(PlanDraft& draft, const DefaultLaunch& by_default, SizeChange change) {
  if (change.in_buffer) drop_sizes(draft, by_default);
  evaluate_dependents(draft.settings);
  update_problem_size(draft);
  for (ArgumentSlot& slot : draft.settings.params) resize_buffer(draft, slot, by_default.problem);
  for (ArgumentSlot& slot : draft.settings.buffers) resize_buffer(draft, slot, by_default.problem);
}

void follow_grid(PlanDraft& draft, const DefaultLaunch& by_default) {
  Dim3& grid = draft.settings.grid;
  const Dim3 block = draft.settings.block.given() ? draft.settings.block : usual_block(draft, draft.problem);
  const bool was_cover = grid == blocks_covering(by_default.problem.items, by_default.block);
  const bool overruns = draft.problem.kind == ProblemSize::Kind::unbounded && !draft.problem.source.empty() &&
                        saturating_product(volume(grid), volume(block)) > draft.problem.least;
  if (was_cover || overruns) {
    draft.plan.notes.push_back(
        fmt::format("the file's --grid {} was set aside, as it was for another size or block", extents_text(grid)));
    grid = {};
  } else {
    draft.plan.notes.push_back(
        fmt::format("the file's --grid {} was written for another size or block; give --grid if "
                    "it no longer covers the work",
                    extents_text(grid)));
  }
}

/// A typed grid may outgrow the file's buffers where no length holds the threads back.
void note_outgrown(PlanDraft& draft) {
  if (draft.problem.kind != ProblemSize::Kind::unbounded || !draft.settings.block.given()) return;
  const std::uint64_t threads = saturating_product(volume(draft.settings.grid), volume(draft.settings.block));
  for (const ArgumentSlot& slot : draft.settings.params) {
    if (slot.given != ValueSource::by_file || !slot.value || !slot.value->buffer) continue;
    if (const std::uint64_t length = slot.value->buffer->length(); length > 1 && length < threads) {
      draft.plan.notes.push_back(fmt::format("the file's {0} has {1} for {2}; give {0}= if each needs its own",
                                             slot.target.name, counted(length, "element"), counted(threads, "thread")));
    }
  }
}

/// Whether the file gives the option as a constant, which doesn't adapt to a size or the block.
bool is_constant_in_file(const std::optional<Formula>& option, const LaunchSettings& by_file) {
  return option && !expand_integers(option->text, names_of(by_file)).uses_variables;
}

/// An expression such as `cdiv(n,256)` follows n, but not the block that it was written for.
void note_other_block(PlanDraft& draft, std::string_view name, const std::optional<Formula>& option) {
  if (!option || detail::contains(option->text, "block.")) return;
  draft.plan.notes.push_back(fmt::format(
      "the file's {0} {1} was written for another block; give {0} if it depends on that", name, option->text));
}

void merge_attributes(LaunchSettings& typed, const LaunchSettings& by_file) {
  if (!typed.cluster.given()) typed.cluster = by_file.cluster;
  typed.cooperative = typed.cooperative || by_file.cooperative;
  typed.dependent = typed.dependent || by_file.dependent;
  if (!typed.priority) typed.priority = by_file.priority;
  if (!typed.carveout) typed.carveout = by_file.carveout;
}

}  // namespace

void update_problem_size(PlanDraft& draft) {
  std::vector<ParameterFacts> facts = facts_of(draft.settings);
  for (std::size_t index = 0; draft.resized && index < facts.size(); ++index) {
    ArgumentSlot& slot = draft.settings.params[index];
    const bool refers =
        slot.given == ValueSource::by_file && slot.value && !slot.value->references.empty() && !slot.value->tensor;
    if (refers || (generated_by_file(slot) != nullptr && !slot.size_uses_variables)) facts[index].shape.reset();
  }
  draft.problem = infer_problem_size(facts, draft.hints.dimensions);
}

void merge(PlanDraft& draft, LaunchSettings typed, LaunchSettings by_file) {
  DefaultLaunch by_default{.facts = facts_of(by_file), .problem = {}, .block = by_file.block};
  by_default.problem = infer_problem_size(by_default.facts, draft.hints.dimensions);
  if (typed.written.grid) by_file.written.grid.reset();
  if (typed.written.shared) by_file.written.shared.reset();
  const bool grid_by_file = is_constant_in_file(by_file.written.grid, by_file);
  const bool shared_by_file = is_constant_in_file(by_file.written.shared, by_file);
  const bool block_typed = typed.written.block.has_value();
  draft.grid_typed = typed.written.grid.has_value();

  LaunchSettings& settings = draft.settings = std::move(typed);
  for (std::size_t index = 0; index < settings.params.size(); ++index) {
    if (!settings.params[index].stated()) settings.params[index] = std::move(by_file.params[index]);
  }
  for (ArgumentSlot& slot : by_file.buffers) settings.buffers.push_back(std::move(slot));
  if (grid_by_file) settings.grid = by_file.grid;
  if (!block_typed) settings.block = by_file.block;
  if (shared_by_file) settings.shared = by_file.shared;
  merge_attributes(settings, by_file);
  if (!settings.seed) settings.seed = by_file.seed;
  if (!by_default.block.given()) by_default.block = usual_block(draft, by_default.problem);
  merge_written(settings.written, by_file.written);
  evaluate_dependents(settings);

  const SizeChange change = find_change(settings, by_default);
  draft.resized = change.any;
  if (change.any) {
    follow_sizes(draft, by_default, change);
  } else {
    update_problem_size(draft);
  }
  const bool other_block = block_typed && settings.block != by_default.block;
  const bool reshaped = change.any || other_block;
  if (other_block && !grid_by_file) note_other_block(draft, "--grid", by_file.written.grid);
  if (other_block && !shared_by_file) note_other_block(draft, "--shared", by_file.written.shared);
  if (grid_by_file && reshaped) follow_grid(draft, by_default);
  if (draft.grid_typed) note_outgrown(draft);
  if (shared_by_file && reshaped) {
    draft.plan.notes.push_back(
        fmt::format("the file's --shared {} was written for another size or block; give "
                    "--shared if it depends on them",
                    by_file.shared.value_or(0)));
  }
}

}  // namespace cukload::job
