#pragma once

#include "verbs/inspect/kernel_report.hpp"
#include "verbs/inspect/source_files.hpp"

namespace cukload::cli {

void print_ptx(const KernelReport& report, const SourceFiles& sources);
void print_sass(const KernelReport& report, const SourceFiles& sources);
void print_mix(const KernelReport& report);

}  // namespace cukload::cli
