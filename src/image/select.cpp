#include "image/select.hpp"

#include <cukload/image.hpp>

#include "image/formats/ptx_floats.hpp"
#include "image/image_state.hpp"
#include "image/target.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace cukload {
namespace detail {
namespace {

/// Ranks a target. Machine code ranks above PTX because it needs no compiling. After that, newer and more specific
/// targets rank higher because they use more of the GPU.
auto preference(const Target& target) noexcept {
  return std::tuple(!target.is_ptx, target.number, target.variant == Target::Variant::specific,
                    target.variant == Target::Variant::family);
}

std::string where_it_runs(const Target& code) {
  if (code.variant == Target::Variant::specific) return fmt::format("needs exactly an sm_{} GPU", code.number);
  if (code.is_ptx && code.variant == Target::Variant::plain) return fmt::format("needs sm_{} or newer", code.number);
  if (is_tegra(code.number)) return fmt::format("needs exactly an sm_{} Tegra", code.number);
  return fmt::format("needs sm_{} or a later sm_{}x that is no Tegra", code.number, code.number / 10);
}

/// Copies a member's entries from the fatbin's list, to which the compiler may have added names and types.
template <class Info>
void adopt(std::vector<Info>& of_member, const std::vector<Info>& of_fatbin) {
  if (of_member.empty()) return;
  std::unordered_map<std::string_view, const Info*> known;
  for (const Info& info : of_fatbin) {
    if (info.arch == of_member.front().arch) known.emplace(info.symbol, &info);
  }
  for (Info& info : of_member) {
    if (const auto found = known.find(info.symbol); found != known.end()) info = *found->second;
  }
}

/// A cubin gives only the sizes of an `extern "C"` kernel's parameters, and the PTX beside it shows which are floats.
void adopt_from_ptx(std::vector<KernelInfo>& of_member, const std::vector<KernelInfo>& of_fatbin) {
  std::unordered_map<std::string_view, const KernelInfo*> in_ptx;
  for (const KernelInfo& kernel : of_fatbin) {
    if (kernel.arch.starts_with("compute_")) in_ptx.emplace(kernel.symbol, &kernel);
  }
  for (KernelInfo& kernel : of_member) {
    if (const auto found = in_ptx.find(kernel.symbol); found != in_ptx.end()) adopt_floats(kernel, *found->second);
  }
}

Image as_part_of(const ImageState& fatbin, const Image& member) {
  ImageState state = *Access::state(member);
  state.name = fatbin.name;
  state.templates = fatbin.templates;
  state.instances = fatbin.instances;
  state.warnings = fatbin.warnings;
  state.source_hints = fatbin.source_hints;
  state.origin = fatbin.origin;
  state.costs = fatbin.costs;
  adopt(state.kernels, fatbin.kernels);
  adopt_from_ptx(state.kernels, fatbin.kernels);
  adopt(state.globals, fatbin.globals);
  return make_image(std::move(state));
}

}  // namespace

std::optional<std::size_t> best_target(std::span<const std::string> targets, int gpu) {
  std::optional<Target> best;
  std::optional<std::size_t> chosen;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const Target target = parse_target(targets[index]);
    if (runs_on(target, gpu) && (!best || preference(target) > preference(*best))) {
      best = target;
      chosen = index;
    }
  }
  return chosen;
}

void fail_no_target(std::string_view name, std::span<const std::string> targets, int gpu) {
  constexpr std::size_t most_listed = 32;
  std::vector<std::string> held;
  for (const std::string& target : targets.first(std::min(targets.size(), most_listed))) {
    held.push_back(fmt::format("{} ({})", target, where_it_runs(parse_target(target))));
  }
  if (targets.size() > most_listed) held.push_back(fmt::format("{} more", targets.size() - most_listed));
  fail(ErrorCode::wrong_target, "{} has no code for an sm_{} GPU: it holds {}. Build it with -arch=sm_{}", name, gpu,
       join(held, ", "), gpu);
}

}  // namespace detail

Image Image::select(std::string_view gpu) const {
  const int number = detail::parse_target(gpu).number;
  const std::optional<std::size_t> chosen = detail::best_target(targets(), number);
  if (!chosen) detail::fail_no_target(name(), targets(), number);
  return format() == ImageFormat::fatbin ? detail::as_part_of(*state_, state_->members.at(*chosen)) : *this;
}

}  // namespace cukload
