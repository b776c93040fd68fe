#pragma once

// The file that `KernelCache::save_requests` writes.

#include "compile/requests/frozen_inputs.hpp"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace cukload::detail {

/// Throws `io`.
void write_request_list(const std::filesystem::path& file, std::span<const KernelRequest> requests);

/// Reads each source that came from a file through `files`. If that fails, its requests are left out, and a message is
/// added to `errors`. Throws `io`, or `bad_option` if the file isn't a whole list of this version.
[[nodiscard]] std::vector<KernelRequest> read_request_list(const std::filesystem::path& file, FrozenInputs& files,
                                                           std::vector<std::string>& errors);

}  // namespace cukload::detail
