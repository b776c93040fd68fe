#pragma once

// Reads register spills from the output of `ptxas -v`, for cubins that don't record their spills.

#include "compile/signatures/source_facts.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

struct SourceRequest;

/// Whether ptxas must be asked for its report.
[[nodiscard]] bool needs_spill_log(const SourceRequest& request);

/// Each kernel's spills in `cubin`, with those of the functions that it calls, as far as the log tells.
[[nodiscard]] std::vector<KernelSpills> read_spill_log(std::string_view log, std::string_view cubin);

/// Takes the report out of the diagnostics, unless the user's own flags ask for it.
void drop_spill_log(std::vector<std::string>& diagnostics, const SourceRequest& request);

}  // namespace cukload::detail
