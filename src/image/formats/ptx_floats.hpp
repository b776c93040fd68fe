#pragma once

// Newer compilers declare a PTX kernel's numbers as bare bits, so that only their use shows which are floats.

#include <cukload/signature.hpp>

#include "image/formats/ptx_lexer.hpp"

#include <span>
#include <string_view>

namespace cukload::detail {

/// Gives a type to each parameter that the kernel uses only as one kind of float. `body` stands just inside the
/// braces of a body that is known to end. `names` has the name of each parameter that is bare bits, or an empty one.
void find_floats(PtxLexer body, std::span<const std::string_view> names, std::span<Parameter> params);

/// Copies the floats' types from another build of the same kernel, to the parameters whose type isn't known.
void adopt_floats(KernelInfo& kernel, const KernelInfo& typed);

}  // namespace cukload::detail
