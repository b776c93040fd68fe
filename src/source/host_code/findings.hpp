#pragma once

// What the user should be told about a file whose host code is set aside.

#include "source/host_code/rewrite.hpp"

#include <string>
#include <vector>

namespace cukload::detail {

/// "file:12".
[[nodiscard]] std::string place_of(const SourceTree& tree, const Site& site);

/// One line that says `main()` doesn't run, and which device globals host code would have filled. Empty if neither
/// applies.
[[nodiscard]] std::string host_code_note(const Preprocessed& text, const Selection& selection);

/// A warning for each conditional that bears on device code, and that a header left out here may turn the other way.
[[nodiscard]] std::vector<std::string> conditional_risks(const SourceTree& tree, const Preprocessed& text,
                                                         const Rewrite& rewritten, const HostEnvironment& host);

}  // namespace cukload::detail
