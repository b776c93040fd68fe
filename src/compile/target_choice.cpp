#include "compile/target_choice.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

std::string target_list(std::span<const int> supported) {
  std::vector<std::string> names;
  for (const int number : supported) names.push_back(to_string(Target{.number = number}));
  return join(names, ", ");
}

bool is_supported(std::span<const int> supported, int number) {
  return std::ranges::find(supported, number) != supported.end();
}

bool is_about_missing_instruction(std::string_view log) noexcept {
  // The last two are the names of functions that libcu++ leaves undefined on purpose.
  return contains(log, "not supported on .target") || contains(log, "requires .target") ||
         contains(log, "cannot be compiled for architecture") || contains(log, "_is_not_supported_before_SM_") ||
         contains(log, "_is_only_supported_on_SM_");
}

/// The targets that may have instructions which `failed` lacks, oldest first.
std::vector<Target> targets_to_suggest(const Target& failed, std::span<const int> supported) {
  constexpr auto specific = Target::Variant::specific;
  constexpr std::array milestones{Target{80},           Target{89},  Target{90},
                                  Target{90, specific}, Target{100}, Target{100, specific},
                                  Target{120, specific}};
  std::vector<Target> targets;
  for (const Target& target : milestones) {
    const bool may_have_more = target.variant == specific ? target != failed : target.number > failed.number;
    if (may_have_more && is_supported(supported, target.number)) targets.push_back(target);
  }
  return targets;
}

bool has_specific_instructions(std::string_view ptx) noexcept {
  return contains(ptx, "wgmma.") || contains(ptx, "setmaxnreg.") || contains(ptx, "tcgen05.");
}

std::optional<Artifact> try_making(const Target& target, const std::function<Artifact(const Target&)>& make) {
  try {
    return make(target);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled || error.code() == ErrorCode::timed_out) throw;
    return std::nullopt;
  }
}

}  // namespace

Target target_for_gpu(int gpu, std::span<const int> supported) {
  const auto newer = std::ranges::upper_bound(supported, gpu);
  if (newer == supported.begin()) {
    fail(ErrorCode::wrong_target, "this NVRTC can't compile for sm_{}, only for {}; set CUDA_HOME to an older toolkit",
         gpu, target_list(supported));
  }
  const int number = *std::prev(newer);
  return {.number = number, .is_ptx = number != gpu};
}

void require_supported(const Target& target, std::span<const int> supported) {
  if (!is_supported(supported, target.number)) {
    fail(ErrorCode::wrong_target, "this NVRTC can't compile for {}, only for {}", to_string(target),
         target_list(supported));
  }
}

bool has_specific_variant(const Target& target) noexcept {
  return target.number >= 90 && !target.is_ptx && target.variant == Target::Variant::plain;
}

Artifact make_or_suggest_target(Target target, bool may_specialise, std::span<const int> supported,
                                const std::function<Artifact(const Target&)>& make) {
  const Target specific{.number = target.number, .variant = Target::Variant::specific, .is_ptx = target.is_ptx};
  may_specialise = may_specialise && target.number >= 90 && target != specific;
  try {
    Artifact artifact = make(target);
    // Nothing checks PTX against its target until it is assembled.
    if (may_specialise && target.is_ptx && has_specific_instructions(artifact.bytes)) artifact = make(specific);
    return artifact;
  } catch (const Error& error) {
    if (!is_about_missing_instruction(error.what())) throw;
    if (auto artifact = may_specialise ? try_making(specific, make) : std::nullopt) return std::move(*artifact);
    const auto* failure = dynamic_cast<const CompileError*>(&error);
    if (failure == nullptr) throw;
    for (const Target& other : targets_to_suggest(target, supported)) {
      if ((may_specialise && other == specific) || !try_making(other, make)) continue;
      const std::string_view summary = first_line(error.what());
      throw CompileError(fmt::format("{}: it needs {}", summary, to_string(other)), failure->log());
    }
    throw;
  }
}

}  // namespace cukload::detail
