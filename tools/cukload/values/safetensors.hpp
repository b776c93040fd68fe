#pragma once

// The .safetensors format: the length of a JSON header in eight bytes, that header, and the arrays' bytes.

#include "support/os/file.hpp"
#include "values/data_file.hpp"

namespace cukload::cli {

/// Whether the file begins as one does, which bare numbers all but never do.
[[nodiscard]] bool is_safetensors(const detail::Descriptor& file);

/// Errors give the cause alone.
[[nodiscard]] Array read_safetensors(const detail::Descriptor& file, const ArrayRequest& request);

}  // namespace cukload::cli
