#pragma once

// Kernels to compile. Each includes a header of the user's own, which a cache must read and hash.

#include "harness/paths.hpp"

#include <filesystem>

namespace cukload::benchmarks {

/// kernels/vadd.cu, with a header.
[[nodiscard]] std::filesystem::path write_vadd(const test::Scratch& folder);

/// A sum through cub::BlockReduce. Each `edit` gives the kernel another body.
[[nodiscard]] std::filesystem::path write_cub_sum(const test::Scratch& folder, int edit = 0);

}  // namespace cukload::benchmarks
