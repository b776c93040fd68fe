#pragma once

#include <cukload/compile.hpp>

namespace cukload::detail {

/// Removes the flags that choose the kind of result, such as `-arch`, `-dlto` and `-ptx`, and sets the fields
/// that they stand for. A field that is already set stays as it is. `-arch` with `-code` becomes a `-gencode`.
void apply_output_flags(CompileOptions& options);

}  // namespace cukload::detail
