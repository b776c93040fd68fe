#pragma once

#include "compile/artifact.hpp"
#include "image/target.hpp"

#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// What to compile for a GPU, given the architectures that the compiler knows: its cubin, or the newest
/// PTX that it runs if the compiler doesn't know it. Throws `wrong_target` for a GPU older than them all.
[[nodiscard]] Target target_for_gpu(int gpu, std::span<const int> supported);

/// Throws `wrong_target`, listing what the compiler knows, unless it knows `target`.
void require_supported(const Target& target, std::span<const int> supported);

/// Whether `target` has an `a` variant that it isn't already.
[[nodiscard]] bool has_specific_variant(const Target& target) noexcept;

/// Whether source tests for an `a` target's macros. It would compile without one, but to other code.
[[nodiscard]] bool asks_for_specific_variant(std::string_view code) noexcept;

/// Calls `make` for `target`. If the code needs instructions that the target lacks, it takes the `a` variant
/// where `may_specialise`, and otherwise throws an error that names a target among `supported` that would do.
[[nodiscard]] Artifact make_or_suggest_target(Target target, bool may_specialise, std::span<const int> supported,
                                              const std::function<Artifact(const Target&)>& make);

}  // namespace cukload::detail
