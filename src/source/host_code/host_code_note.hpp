#pragma once

// What the user should be told about a file whose host code is set aside.

#include "source/host_code/selection.hpp"
#include "source/preprocess/preprocessed.hpp"

#include <string>
#include <vector>

namespace cukload::detail {

/// One line that says `main()` doesn't run, and which device globals host code would have filled. Empty if neither
/// applies.
[[nodiscard]] std::string host_code_note(const Preprocessed& text, const Selection& selection);

}  // namespace cukload::detail
