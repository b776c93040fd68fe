#pragma once

// A test case that can't run here says why, and CTest then shows its file as skipped.

#include <cstddef>
#include <string_view>

namespace cukload::test {

/// Reports that the running test case, or a part of it, is left out. `reason` is what the machine lacks, such as
/// "there is no mpirun". `.ci/run` allows only a reason that begins "this needs a GPU".
void report_skip(std::string_view reason);

/// Reports a skip if `condition` holds, and returns `condition`: `if (skip_if(!has_make, "there is no make")) return;`
[[nodiscard]] bool skip_if(bool condition, std::string_view reason);

/// How many skips this process has reported.
[[nodiscard]] std::size_t skip_count();

}  // namespace cukload::test
