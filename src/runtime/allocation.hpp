#pragma once

#include <cukload/buffer.hpp>

#include "runtime/context.hpp"

#include <memory>
#include <span>

namespace cukload::detail {

/// New device memory. Throws `out_of_memory` with what was asked for and what is free.
[[nodiscard]] Memory allocate(const std::shared_ptr<Context>& context, std::size_t bytes);

/// Copies to the device, and returns when the bytes are there for a kernel on any stream to read.
void copy_to_device(Context& context, DeviceAddress to, std::span<const std::byte> from);

}  // namespace cukload::detail
