#pragma once

#include <string>

namespace cukload::detail {

/// A cubin that holds nothing, for an architecture below sm_100. Later GPUs need a newer form of the format.
[[nodiscard]] std::string empty_cubin(int arch);

}  // namespace cukload::detail
