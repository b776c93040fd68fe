#pragma once

// The .safetensors format: the length of a JSON header in eight bytes, that header, and the arrays' bytes.

#include "job/values/files/data_file.hpp"
#include "support/os/file.hpp"

namespace cukload::job {

/// Whether the file begins as one does, which bare numbers all but never do.
[[nodiscard]] bool is_safetensors(const detail::Descriptor& file);

/// Errors give the cause alone.
[[nodiscard]] Array read_safetensors(const detail::Descriptor& file, const ArrayRequest& request);

}  // namespace cukload::job
