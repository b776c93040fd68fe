#pragma once

#include <string>
#include <string_view>

namespace cukload::detail {

/// One spelling for all the ways of writing a name or type, good only for comparing. It evens out spacing, the
/// place of `const`, the words of an integer type, standard typedefs, and the form, suffix and cast of a literal.
[[nodiscard]] std::string canonical(std::string_view text);

/// Whether `typed`, a parameter as a declaration might have it, is of the type whose `canonical` form is given.
[[nodiscard]] bool declares(std::string_view typed, std::string_view canonical_type);

}  // namespace cukload::detail
