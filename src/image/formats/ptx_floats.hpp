#pragma once

// Newer compilers declare a PTX kernel's numbers as bare bits, so that only their use shows which are floats.

#include <cukload/signature.hpp>

#include "image/formats/ptx_lexer.hpp"

#include <span>
#include <string_view>

namespace cukload::detail {

/// Gives a type to each parameter that the kernel uses only as one kind of float. `body` must be just past the opening
/// brace of a body that is known to close. `names` has the name of each parameter that is declared as bare bits, and an
/// empty name for each other parameter.
void find_floats(PtxLexer body, std::span<const std::string_view> names, std::span<Parameter> params);

/// Copies the floats' types from another build of the same kernel, to the parameters whose type isn't known.
void adopt_floats(KernelInfo& kernel, const KernelInfo& typed);

}  // namespace cukload::detail
