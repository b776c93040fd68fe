#pragma once

#include "inspect/sass_text.hpp"

namespace cukload::detail {

/// Fills in each instruction's `waits`, from the control codes and the paths through the code.
void trace_waits(LabelledCode& code);

}  // namespace cukload::detail
