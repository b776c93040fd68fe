#include <cukload/advice.hpp>
#include <cukload/error.hpp>
#include <cukload/occupancy.hpp>

#include "image/architectures.hpp"
#include "image/names/cxx_type.hpp"
#include "inspect/advice_code.hpp"
#include "support/text.hpp"
#include "support/toolkit/toolkit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <tuple>

namespace cukload {
namespace {

constexpr int usual_block = 256;

// An occupancy step is worth advice if saving at most 4 registers or 1/32 of the shared memory reaches it, and if the
// step adds at least an eighth to the warps.
constexpr int few_registers = 4;
constexpr std::size_t little_shared_divisor = 32;
constexpr int least_gain_divisor = 8;

/// The block size from the options or from the kernel's bounds, or 0 if neither gives a size.
int block_threads(const KernelInfo& kernel, const AdviceOptions& options) {
  if (options.threads > 0) return options.threads;
  const Dim3& block = kernel.required_block;
  return block.given() ? static_cast<int>(block.x * block.y * block.z) : kernel.max_threads;
}

/// The occupancy at the given block size. If the size isn't known, uses the best size, so that no advice is given for a
/// cliff that another block size avoids.
std::optional<Occupancy> occupancy_to_judge(const KernelInfo& kernel, int threads, std::size_t shared_bytes) {
  if (!kernel.registers) return std::nullopt;
  try {
    if (threads > 0) return occupancy(kernel, threads, {.shared_bytes = shared_bytes});
    const std::vector<Occupancy> all = occupancy_by_block(kernel, {.shared_bytes = shared_bytes});
    if (all.empty()) return std::nullopt;
    // Among equal occupancies, prefer a power of two, as most blocks are, and then the block with the nearest step.
    return std::ranges::min(all, {}, [](const Occupancy& each) {
      return std::tuple(-each.warps, !std::has_single_bit(static_cast<unsigned>(each.threads)),
                        each.next ? each.next->warps : each.max_warps + 1, std::abs(each.threads - usual_block));
    });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::wrong_target) throw;
    return std::nullopt;
  }
}

std::optional<Advice> cliff_advice(const KernelInfo& kernel, int threads, std::size_t dynamic_bytes, bool spills) {
  const std::optional<Occupancy> now = occupancy_to_judge(kernel, threads, dynamic_bytes);
  if (!now || now->blocks == 0 || !now->next) return std::nullopt;
  const OccupancyStep& next = *now->next;
  if ((next.warps - now->warps) * least_gain_divisor < now->warps) return std::nullopt;

  std::vector<std::string> savings;
  std::vector<std::string> figures;
  if (const int used = kernel.registers.value_or(0); next.registers && used > *next.registers) {
    if (spills || used - *next.registers > few_registers) return std::nullopt;
    savings.push_back(detail::counted(static_cast<unsigned>(used - *next.registers), "register"));
    figures.push_back(fmt::format("{} registers, where the step is at {}", used, *next.registers));
  }
  if (const std::size_t used = kernel.shared_bytes + dynamic_bytes;
      next.total_shared_bytes && used > *next.total_shared_bytes) {
    if (used - *next.total_shared_bytes > used / little_shared_divisor) return std::nullopt;
    savings.push_back(detail::counted(used - *next.total_shared_bytes, "byte") + " of shared memory");
    figures.push_back(fmt::format("{} shared bytes, where the step is at {}", detail::grouped(used),
                                  detail::grouped(*next.total_shared_bytes)));
  }
  if (savings.empty()) return std::nullopt;
  return Advice{
      .kind = AdviceKind::occupancy_cliff,
      .message = fmt::format("Saving {} would let an SM hold {} warps in place of {}.{}",
                             detail::join(savings, " and "), next.warps, now->warps,
                             next.registers ? " Try a cap with __launch_bounds__, and see that nothing spills." : ""),
      .evidence = fmt::format("{}, for blocks of {} on {}", detail::join(figures, "; "), now->threads, kernel.arch)};
}

std::optional<Advice> partial_warp_advice(int threads) {
  // A block of one thread is deliberate.
  if (threads <= 1 || threads % detail::threads_per_warp == 0) return std::nullopt;
  const int below = threads - threads % detail::threads_per_warp;
  const std::int64_t above = std::int64_t{below} + detail::threads_per_warp;
  return Advice{
      .kind = AdviceKind::partial_warp,
      .message = fmt::format("A block of {} threads leaves part of a warp idle. Use {}{}.", threads,
                             below > 0 ? fmt::format("{} or ", below) : "", above),
      .evidence = fmt::format("its last warp uses {} of {} lanes", threads - below, detail::threads_per_warp)};
}

/// Some warnings name no function, such as those about `setmaxnreg`. Such a warning counts for every kernel in the
/// file.
std::optional<Advice> performance_loss_advice(const KernelInfo& kernel, std::span<const std::string> warnings) {
  const std::string quoted = fmt::format("'{}'", detail::demangle(kernel.symbol).value_or(kernel.symbol));
  std::vector<std::string> losses;
  for (const std::string& warning : warnings) {
    const std::size_t at = warning.find(detail::performance_loss_mark);
    if (at == std::string::npos || (detail::contains(warning, "function '") && !detail::contains(warning, quoted)))
      continue;
    losses.push_back(warning.substr(at + detail::performance_loss_mark.size()));
  }
  if (losses.empty()) return std::nullopt;
  const bool is_serialised = detail::contains(losses.front(), "wgmma");
  return Advice{.kind = AdviceKind::performance_loss,
                .message = is_serialised ? "Its wgmma instructions run one after the other. Leave their registers "
                                           "alone from the first of a group until its wait, in code that is inlined."
                                         : "The assembler couldn't do as the code asks, which may make it slower.",
                .evidence = "ptxas: " + detail::join(losses, "; ")};
}

}  // namespace

std::string_view to_string(AdviceKind kind) noexcept {
  switch (kind) {
    case AdviceKind::spills: return "spills";
    case AdviceKind::local_array: return "local_array";
    case AdviceKind::double_precision: return "double_precision";
    case AdviceKind::occupancy_cliff: return "occupancy_cliff";
    case AdviceKind::partial_warp: return "partial_warp";
    case AdviceKind::performance_loss: return "performance_loss";
  }
  return "unknown";
}

std::vector<Advice> advise(const KernelInfo& kernel, const SassListing& sass, const AdviceOptions& options) {
  std::vector<Advice> advice;
  const auto add = [&](std::optional<Advice> item) {
    if (item) advice.push_back(std::move(*item));
  };
  add(detail::spill_advice(kernel, sass));
  const bool spills = !advice.empty();
  const detail::Instructions code = detail::user_instructions(sass);
  add(detail::local_array_advice(kernel, code));
  add(detail::double_precision_advice(kernel, code));
  const int threads = block_threads(kernel, options);
  add(cliff_advice(kernel, threads, options.shared_bytes, spills));
  add(partial_warp_advice(threads));
  add(performance_loss_advice(kernel, options.warnings));
  return advice;
}

}  // namespace cukload
