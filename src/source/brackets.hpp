#pragma once

// Skipping brackets and reading declarators in preprocessed tokens.

#include "source/macros.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace cukload::detail {

/// The index just past the bracket that closes the `(`, `[` or `{` at `open`; the size if none does.
[[nodiscard]] std::size_t skip_group(TokenSpan tokens, std::size_t open) noexcept;

/// The index just past the `>` that closes the `<` at `open`. Gives `open + 1` if the statement or an
/// outer bracket ends first, as it does for a comparison.
[[nodiscard]] std::size_t skip_angles(TokenSpan tokens, std::size_t open) noexcept;

/// The parts between commas outside any bracket, each cut off at its `=`.
[[nodiscard]] std::vector<TokenSpan> split_declarators(TokenSpan tokens);

/// The token that a declarator declares: `x` in `const float* x[4]` and in `int (*x)(int)`; null if none.
/// `type_seen` is for a declarator after a comma, whose type came earlier.
[[nodiscard]] const MacroToken* declared_name(TokenSpan tokens, bool type_seen);

}  // namespace cukload::detail
