#pragma once

#include "compile/artifact.hpp"
#include "image/target.hpp"

#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// The target to compile for a GPU: its own architecture if the compiler supports that, and otherwise the newest PTX
/// that the GPU runs. Throws `wrong_target` if the GPU is older than every supported architecture.
[[nodiscard]] Target target_for_gpu(int gpu, std::span<const int> supported);

/// Throws `wrong_target`, with a list of the supported architectures, unless `target` is among them.
void require_supported(const Target& target, std::span<const int> supported);

/// Whether `target` is a plain architecture that also has an `a` variant, as sm_90 has sm_90a.
[[nodiscard]] bool has_specific_variant(const Target& target) noexcept;

/// Calls `make` for `target`. If the code needs instructions that the target lacks, tries the `a` variant when
/// `may_specialise` is set. Otherwise throws an error that suggests a supported target for which the code compiles.
[[nodiscard]] Artifact make_or_suggest_target(Target target, bool may_specialise, std::span<const int> supported,
                                              const std::function<Artifact(const Target&)>& make);

}  // namespace cukload::detail
