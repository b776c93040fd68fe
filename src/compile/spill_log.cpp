#include "compile/spill_log.hpp"

#include "compile/source_request.hpp"
#include "image/formats/cubin_spills.hpp"
#include "source/text_patterns.hpp"
#include "support/text.hpp"
#include "support/toolkit/toolkit.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::detail {
namespace {

/// What follows `mark`, up to a quote or the line's end. Empty if the line lacks it.
std::string_view name_after(std::string_view line, std::string_view mark) {
  return trim(text_between(line, mark, "'"));
}

std::size_t number_before(std::string_view line, std::string_view mark) {
  line = line.substr(0, line.find(mark));
  return parse_integer_literal(line.substr(line.rfind(' ') + 1)).value_or(0);
}

bool asks_for_report(std::string_view option) { return option == "-v" || option == "--verbose"; }

}  // namespace

bool needs_spill_log(const SourceRequest& request) {
  return request.linkage == Linkage::whole && !request.target.is_ptx &&
         !marks_spills(request.cuda_version, request.target.number);
}

std::vector<KernelSpills> read_spill_log(std::string_view log, std::string_view cubin) {
  std::vector<KernelSpills> kernels;
  std::string_view function;
  bool has_unknown_caller = false;
  for (const std::string_view line : split(log, '\n')) {
    if (const auto symbol = name_after(line, ": Compiling entry function '"); !symbol.empty()) {
      kernels.push_back({.symbol = std::string(symbol)});
    } else if (const auto named = name_after(line, ": Function properties for "); !named.empty()) {
      function = named;
    } else if (contains(line, " bytes stack frame, ")) {
      const std::size_t stores = number_before(line, " bytes spill stores");
      const std::size_t loads = number_before(line, " bytes spill loads");
      if (stores == 0 && loads == 0) continue;
      // ptxas reports a kernel's private copy of a function after the kernel. The copy's symbol contains both names.
      if (!kernels.empty() && (function == kernels.back().symbol ||
                               contains(cubin, fmt::format("${}${}", kernels.back().symbol, function)))) {
        kernels.back().store_bytes += stores;
        kernels.back().load_bytes += loads;
      } else {
        has_unknown_caller = true;
      }
    }
  }
  if (has_unknown_caller) {
    std::erase_if(kernels, [](const KernelSpills& kernel) { return kernel.store_bytes + kernel.load_bytes == 0; });
  }
  return kernels;
}

void drop_spill_log(std::vector<std::string>& diagnostics, const SourceRequest& request) {
  if (std::ranges::any_of(request.settings().ptxas_options, asks_for_report)) return;
  std::erase_if(diagnostics, [](const std::string& text) {
    if (contains(text, performance_loss_mark)) return false;
    // NVRTC gives the line of sizes a heading of its own.
    return text.starts_with("ptxas info ") || (text.starts_with("ptxas  ") && contains(text, " bytes stack frame, "));
  });
}

}  // namespace cukload::detail
