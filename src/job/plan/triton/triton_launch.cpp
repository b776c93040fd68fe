#include "job/plan/triton/triton_launch.hpp"

#include "job/plan/launch_shape.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>

namespace cukload::job {
namespace {

using detail::fail;

/// Returns no grid if only the GPU can decide it.
Dim3 grid_of(const LaunchConfig& config, Dim3 program) {
  if (config.grid.given() || !config.items.given() || !config.block.given()) return config.grid;
  const Dim3 needed = blocks_covering(config.items, config.block);
  return program.given() ? detail::scaled(blocks_covering(needed, program), program) : needed;
}

void check_scratch(const Plan& plan, const BufferSet& buffers, const Binding& param, std::uint64_t each) {
  const std::uint64_t blocks = volume(grid_of(plan.config, plan.program));
  const AddressPlace* const place = param.places.empty() ? nullptr : &param.places.front();
  const std::uint64_t given = place != nullptr ? buffers[place->buffer].data.bytes().size() - place->offset : 0;
  if (given >= saturating_product(each, blocks)) return;
  fail(ErrorCode::bad_argument,
       "{} is Triton's scratch memory, which needs {} for each of {}: {} bytes, not {}. Leave it out, and it is "
       "allocated",
       param.name, detail::counted(each, "byte"), detail::counted(blocks, "block"), saturating_product(each, blocks),
       given);
}

void check_divisor(const Binding& param, std::uint64_t divisor) {
  // A buffer's start is aligned to more than any divisor of Triton's.
  std::uint64_t value = param.places.empty() ? 0 : param.places.front().offset;
  if (param.places.empty()) std::memcpy(&value, param.bytes.data(), std::min(sizeof value, param.bytes.size()));
  if (value % divisor == 0) return;
  fail(ErrorCode::bad_argument,
       "can't use '{}' for {}: Triton compiled this variant for {} a multiple of {}{}. Give such a value, or take the "
       "variant that Triton compiles for yours",
       param.text, param.name, param.places.empty() ? "a value that is" : "an address that is", divisor,
       param.places.empty() ? "" : " bytes");
}

}  // namespace

void shape_like_triton(PlanDraft& draft) {
  LaunchHints& hints = draft.hints;
  if (!hints.kernel) return;
  LaunchConfig& config = draft.plan.config;
  if (config.block != hints.kernel->required_block) {
    fail(ErrorCode::bad_launch, "{} can't run a block of {}: by Triton's num_warps, it requires a block of {}",
         hints.kernel->name, detail::to_string(config.block), detail::to_string(hints.kernel->required_block));
  }
  config.cooperative = config.cooperative || hints.cooperative;
  config.dependent = config.dependent || hints.dependent;
  if (hints.program.given()) {
    if (config.cluster.given() && config.cluster != hints.program) {
      fail(ErrorCode::bad_launch, "{} can't run a cluster of {}: by Triton's num_ctas, it requires {}",
           hints.kernel->name, detail::to_string(config.cluster), detail::to_string(hints.program));
    }
    config.cluster = draft.plan.program = hints.program;
    if (config.grid.given()) config.grid = detail::scaled(config.grid, hints.program);
    draft.plan.notes.push_back(fmt::format("--grid counts Triton's programs, and by num_ctas each is {}",
                                           detail::counted(volume(hints.program), "block")));
  }
  for (const auto& [index, each] : hints.scratch_bytes) {
    const Dim3 grid = grid_of(config, hints.program);
    if (!grid.given())
      fail(ErrorCode::bad_argument, "{} needs scratch memory for each block; give --grid", hints.kernel->name);
    hints.hidden[index] = {
        .value = fmt::format("u8:zeros:{}", saturating_product(each, volume(grid))),
        .reason = fmt::format("Triton's scratch memory, of {} for each block", detail::counted(each, "byte"))};
  }
}

void check_like_triton(const Plan& plan, const BufferSet& buffers, const LaunchHints& hints) {
  for (const auto& [index, each] : hints.scratch_bytes) check_scratch(plan, buffers, plan.params.at(index), each);
  for (const auto& [index, divisor] : hints.divisors) check_divisor(plan.params.at(index), divisor);
}

}  // namespace cukload::job
