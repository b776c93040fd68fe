#pragma once

#include "verbs/inspect/kernel_analyzer.hpp"
#include "verbs/inspect/source_files.hpp"

#include <span>

namespace cukload::cli {

/// All about one kernel, from its findings for one target or more. A chart like `last_chart` isn't drawn again.
void print_kernel(std::span<const KernelFinding> builds, const InspectOptions& inspect_options,
                  const SourceFiles& sources, std::string& last_chart);

/// `label` says whose it is, where the heading above doesn't.
void print_advice(const Advice& advice, std::string_view label, const SourceFiles& sources);

}  // namespace cukload::cli
