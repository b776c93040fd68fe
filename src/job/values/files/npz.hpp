#pragma once

#include "job/values/files/data_file.hpp"
#include "support/os/file.hpp"

#include <optional>

namespace cukload::job {

/// One array of a zip archive of .npy files; nothing if the archive has none. Errors give the cause alone.
[[nodiscard]] std::optional<Array> read_npz(const detail::Descriptor& file, const ArrayRequest& request);

/// PyTorch's files are zip archives too, of pickles, which only Python can read.
[[noreturn]] void refuse_torch_file();

}  // namespace cukload::job
