#pragma once

#include "image/image_state.hpp"
#include "source/declarations.hpp"

#include <span>

namespace cukload::detail {

/// The definition in `candidates` that a compiled kernel came from. Null if there is none, or if several
/// fit equally well and name their parameters differently: no name is better than a wrong one.
[[nodiscard]] const DeclaredKernel* declaration_of(const KernelInfo& kernel,
                                                   std::span<const DeclaredKernel* const> candidates);

/// Gives an image what only its source tells: parameters' names, and which templates exist.
void add_declared_names(const Declarations& declared, ImageState& image);

}  // namespace cukload::detail
