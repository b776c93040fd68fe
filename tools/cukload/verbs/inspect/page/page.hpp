#pragma once

#include "verbs/inspect/kernel_report.hpp"

#include <span>
#include <string>
#include <string_view>

namespace cukload::cli {

/// One HTML page that needs nothing else, with each kernel's source, PTX and SASS side by side.
[[nodiscard]] std::string html_page(std::string_view title, std::span<const KernelReport> kernels,
                                    const SourceTexts& sources);

}  // namespace cukload::cli
