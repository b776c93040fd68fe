#pragma once

#include <cukload/buffer.hpp>

#include "runtime/context.hpp"

#include <memory>
#include <span>
#include <string_view>

namespace cukload::detail {

class StreamState;

/// Returns `count * element_size`. Throws `out_of_memory` if the product overflows.
[[nodiscard]] std::size_t bytes_to_allocate(std::size_t count, std::size_t element_size);

/// Allocates device memory. Throws `out_of_memory`, with the size asked for and the size that is free.
[[nodiscard]] Memory allocate(const std::shared_ptr<Context>& context, std::size_t bytes);
/// Allocates from the driver's pool, in the stream's order.
[[nodiscard]] Memory allocate(const std::shared_ptr<StreamState>& stream, std::size_t bytes);

/// Wraps device memory that the application owns. Throws `bad_argument` unless the driver knows the whole range.
[[nodiscard]] Memory view_foreign(const std::shared_ptr<Context>& context, DeviceAddress address, std::size_t bytes);

/// Uploads to memory that no queued work uses, and returns once a kernel on any stream can read the bytes. Waits for no
/// other work, and leaves captures valid.
void upload_privately(Context& context, DeviceAddress to, std::span<const std::byte> from);

/// Throws `bad_argument`, "can't <verb> ...", unless `bytes` from `offset` on lie within `size`.
void require_inside(std::string_view verb, std::size_t bytes, std::size_t offset, std::size_t size);

}  // namespace cukload::detail
