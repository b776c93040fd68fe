#include "job/plan/launch_shape.hpp"

#include "job/values/number.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace cukload::job {
namespace {

using detail::counted;
using detail::grouped;

/// The largest block that the kernel's launch bounds and registers allow on any GPU.
std::int64_t most_threads(const KernelInfo& kernel) {
  const int registers = (std::max(kernel.registers.value_or(0), 64) + 7) / 8 * 8;
  const int by_registers = 65536 / registers / 128 * 128;
  return std::max(1, kernel.max_threads > 0 ? std::min(kernel.max_threads, by_registers) : by_registers);
}

std::int64_t largest_divisor(std::int64_t number, std::int64_t at_most) {
  while (number % at_most != 0) --at_most;
  return at_most;
}

std::size_t widest_element(const PlanDraft& draft) {
  std::size_t widest = 4;
  for (const ParameterFacts& fact : facts_of(draft.settings)) {
    if (fact.role == ParameterRole::pointer) widest = std::max(widest, fact.size);
  }
  return widest;
}

/// For a kernel that can't know where its buffers end: as many threads as elements, and never more.
void launch_within_buffers(PlanDraft& draft) {
  LaunchConfig& config = draft.plan.config;
  const Dim3 items = draft.problem.items;
  if (volume(items) == 0) {
    config.items = Dim3(0);
    return;
  }
  const bool block_open = !config.block.given();
  if (block_open && volume(items) <= static_cast<std::uint64_t>(most_threads(*draft.kernel)) && items.z == 1) {
    config.block = items;
  } else if (block_open) {
    const Dim3 usual = usual_block(draft, draft.problem);
    config.block = {largest_divisor(items.x, usual.x), largest_divisor(items.y, usual.y),
                    largest_divisor(items.z, usual.z)};
  }
  const auto within = [](std::int64_t extent, std::int64_t block) { return std::max<std::int64_t>(1, extent / block); };
  config.grid = items.y == 1 && items.z == 1 ? Dim3(within(items.x, static_cast<std::int64_t>(volume(config.block))))
                                             : Dim3(within(items.x, config.block.x), within(items.y, config.block.y),
                                                    within(items.z, config.block.z));
  draft.plan.assumptions.push_back(fmt::format(
      "--grid {}{}, {}", extents_text(config.grid), block_open ? " --block " + extents_text(config.block) : "",
      draft.problem.source.empty() ? "as no parameter is a length" : draft.problem.source));

  const std::uint64_t threads = saturating_product(volume(config.grid), volume(config.block));
  if (threads != draft.problem.least && !draft.problem.source.empty()) {
    draft.plan.notes.push_back(fmt::format("the launch has {} for {}; give --grid and --block if that is wrong",
                                           counted(threads, "thread"), counted(draft.problem.least, "element")));
  }
}

void launch_given_grid(PlanDraft& draft) {
  LaunchConfig& config = draft.plan.config;
  const ProblemSize& problem = draft.problem;
  if (!config.block.given()) {
    config.block = usual_block(draft, problem);
    if (problem.kind == ProblemSize::Kind::unbounded && !problem.source.empty()) {
      const std::uint64_t room = std::max<std::uint64_t>(1, problem.least / volume(config.grid));
      if (room < volume(config.block)) config.block = Dim3(room);
    }
    draft.plan.assumptions.push_back(fmt::format("--block {}, to go with --grid", extents_text(config.block)));
  }
  const std::uint64_t threads = saturating_product(volume(config.grid), volume(config.block));
  // Only Triton sets `hints.kernel`, and each of its threads takes several elements.
  if (draft.grid_typed && !draft.hints.kernel && problem.kind == ProblemSize::Kind::line && threads < problem.least) {
    draft.plan.notes.push_back(
        fmt::format("the launch has {} for a length of {}: unless a thread takes several "
                    "elements, the rest are left out",
                    counted(threads, "thread"), grouped(problem.least)));
  }
}

void launch_covering(PlanDraft& draft) {
  LaunchConfig& config = draft.plan.config;
  config.items = draft.problem.items;
  std::string words = fmt::format("a thread for each of {} items", extents_text(config.items));
  std::ranges::replace(words, ',', 'x');
  // Tiles and shared arrays are written for a modest power of two, which occupancy needn't choose.
  const bool needs_block = draft.problem.kind == ProblemSize::Kind::matrix || draft.hints.uses_dynamic_shared ||
                           draft.kernel->shared_bytes != 0;
  if (!config.block.given() && needs_block) {
    config.block = usual_block(draft, draft.problem);
    words += ", with --block " + extents_text(config.block);
  }
  draft.plan.assumptions.push_back(std::move(words));
}

/// Only the GPU can say how many blocks it runs at once.
void launch_largest_grid(PlanDraft& draft) {
  LaunchConfig& config = draft.plan.config;
  std::string words = "the largest grid that runs at once, as the launch is cooperative";
  if (!config.block.given()) {
    config.block = usual_block(draft, draft.problem);
    words += ", with --block " + extents_text(config.block);
  }
  draft.plan.assumptions.push_back(std::move(words));
}

void imply_shared(PlanDraft& draft, const ImpliedValue& shared) {
  if (shared.value.empty()) {
    detail::fail(ErrorCode::bad_argument, "{} uses dynamic shared memory, and {}", draft.kernel->name, shared.reason);
  }
  draft.plan.config.shared_bytes = parse_count(shared.value);
  draft.plan.assumptions.push_back(fmt::format("--shared {}, {}", shared.value, shared.reason));
}

void assume_shared(PlanDraft& draft) {
  // Two elements a thread or a column serve most reductions and tiles. Beyond the budget, a launch must opt in.
  constexpr std::uint64_t least = 16 << 10;
  constexpr std::uint64_t budget = 48 << 10;
  const std::uint64_t needed =
      saturating_product(std::max(volume(draft.plan.config.block), draft.problem.row), 2 * widest_element(draft));
  const std::uint64_t room = budget - std::min<std::uint64_t>(budget, draft.kernel->shared_bytes);
  draft.plan.config.shared_bytes = std::min(std::max(needed, least), room);
  draft.plan.assumptions.push_back(
      fmt::format("--shared {}, as the kernel uses dynamic shared memory", draft.plan.config.shared_bytes));
}

}  // namespace

Dim3 usual_block(const PlanDraft& draft, const ProblemSize& problem) {
  const KernelInfo& kernel = *draft.kernel;
  if (kernel.required_block.given()) return kernel.required_block;
  const std::int64_t most = most_threads(kernel);
  if (problem.items.y > 1 || problem.items.z > 1) {
    Dim3 block = problem.items.z > 1 ? Dim3(8, 8, 4) : Dim3(16, 16);
    while (block.x * block.y * block.z > most) {
      block = block.x > 1 ? Dim3(block.x / 2, block.y / 2, block.z) : Dim3(1);
    }
    return block;
  }
  // With a row's threads in a block, there are as many blocks as rows, which a kernel may take for granted.
  const auto row = static_cast<std::int64_t>(problem.row);
  if (row > 0 && row <= most && row % 32 == 0) return {row};
  std::uint64_t threads = std::min<std::uint64_t>(256, static_cast<std::uint64_t>(most));
  if (kernel.shared_bytes != 0) {
    threads = std::min(threads, std::max<std::uint64_t>(32, kernel.shared_bytes / widest_element(draft)));
  }
  return {std::bit_floor(threads)};
}

Dim3 blocks_covering(Dim3 items, Dim3 block) noexcept {
  const auto blocks = [](std::int64_t extent, std::int64_t size) {
    return extent / size + (extent % size != 0 ? 1 : 0);
  };
  return {blocks(items.x, block.x), blocks(items.y, block.y), blocks(items.z, block.z)};
}

void shape_launch(PlanDraft& draft) {
  LaunchConfig& config = draft.plan.config;
  config.grid = draft.settings.grid;
  config.block = draft.settings.block;
  config.cluster = draft.settings.cluster;
  config.cooperative = draft.settings.cooperative;
  config.dependent = draft.settings.dependent;
  config.priority = draft.settings.priority;
  config.carveout = draft.settings.carveout;
  if (!config.block.given() && draft.kernel->required_block.given()) {
    config.block = draft.kernel->required_block;
    draft.plan.assumptions.push_back(fmt::format("--block {}, which the kernel requires", extents_text(config.block)));
  }

  ProblemSize& problem = draft.problem;
  const bool unbounded = problem.kind == ProblemSize::Kind::unbounded;
  if (config.grid.given()) {
    launch_given_grid(draft);
  } else if (config.cooperative) {
    launch_largest_grid(draft);
  } else if (unbounded) {
    launch_within_buffers(draft);
  } else {
    launch_covering(draft);
  }
  if (unbounded && config.grid.given()) {
    const std::uint64_t reached = problem.span_of(saturating_product(volume(config.grid), volume(config.block)));
    problem.length = problem.source.empty() ? reached : std::max(problem.length, reached);
  }

  config.shared_bytes = draft.settings.shared.value_or(0);
  if (!draft.settings.shared && draft.hints.shared) imply_shared(draft, *draft.hints.shared);
  if (!draft.settings.shared && draft.hints.uses_dynamic_shared) assume_shared(draft);
}

}  // namespace cukload::job
