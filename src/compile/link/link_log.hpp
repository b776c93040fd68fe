#pragma once

#include "compile/link/tools.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// What the assembler and the linker said.
struct LinkLog {
  std::vector<std::string> undefined{};  ///< Symbols, as they are mangled.
  std::vector<std::string> errors{};     ///< All other errors, as "file:12: error: ...".
  std::vector<std::string> warnings{};
};

[[nodiscard]] LinkLog read_log(const ToolRun& run);

/// Throws the error that fits a failed run. `subject` names all that was linked.
[[noreturn]] void fail_run(const ToolRun& run, std::string_view subject, std::string_view target);

}  // namespace cukload::detail
