#pragma once

#include <cstddef>

namespace cukload::benchmarks {

/// How often this thread has called `operator new`, from this program or from a shared library.
[[nodiscard]] std::size_t allocations_so_far() noexcept;

}  // namespace cukload::benchmarks
