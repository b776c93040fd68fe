#pragma once

#include "runtime/context.hpp"

#include <cstddef>
#include <span>

namespace cukload::detail {

enum class MemoryKind { pageable, pinned, managed_or_device };

/// Asks the driver, so memory that the application pinned is recognised too. The context must be current.
[[nodiscard]] MemoryKind kind_of_memory(Context& context, const void* address);

/// Uncached stores don't first read what they overwrite, which saves a third of a large copy's memory traffic.
enum class Stores { cached, uncached };

void copy_on_host(std::byte* to, std::span<const std::byte> from, Stores stores) noexcept;

}  // namespace cukload::detail
