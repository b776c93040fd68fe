#pragma once

// Which buffer or global each result of a Python function is for.

#include "job/reference/reference_outputs.hpp"

#include <span>
#include <string_view>

namespace cukload::job {

/// Calls the function. Throws `bad_argument` for a result whose name the job lacks.
[[nodiscard]] ReferenceOutputs function_outputs(PythonFunction& function, const Job& checked);

/// The buffer that a result without a name is for. Throws `check_failed` unless there is exactly one candidate.
[[nodiscard]] const ArrayResult& sole_output(const Job& job, std::span<const ArrayResult> buffers,
                                             std::string_view label);

}  // namespace cukload::job
