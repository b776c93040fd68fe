#pragma once

#include <cukload/buffer.hpp>

#include "runtime/context.hpp"

#include <memory>
#include <span>
#include <string_view>

namespace cukload::detail {

class StreamState;

/// Their product. Throws `out_of_memory` if it overflows.
[[nodiscard]] std::size_t bytes_to_allocate(std::size_t count, std::size_t element_size);

/// New device memory. Throws `out_of_memory` with what was asked for and what is free.
[[nodiscard]] Memory allocate(const std::shared_ptr<Context>& context, std::size_t bytes);
/// The same from the driver's pool, in the stream's order.
[[nodiscard]] Memory allocate(const std::shared_ptr<StreamState>& stream, std::size_t bytes);

/// Device memory of the application's. Throws `bad_argument` unless the driver knows all of it.
[[nodiscard]] Memory view_foreign(const std::shared_ptr<Context>& context, DeviceAddress address, std::size_t bytes);

/// Copies to memory that no queued work uses, and returns when the bytes are there for a kernel on any stream
/// to read. It waits for nothing else, and spoils no capture.
void upload_privately(Context& context, DeviceAddress to, std::span<const std::byte> from);

/// Throws `bad_argument`, "can't <verb> ...", unless `bytes` from `offset` on lie within `size`.
void require_inside(std::string_view verb, std::size_t bytes, std::size_t offset, std::size_t size);

}  // namespace cukload::detail
