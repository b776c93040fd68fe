// The members of `Stream` that allocate, copy and fill.

#include "runtime/graph/recording.hpp"
#include "runtime/memory/allocation.hpp"
#include "runtime/memory/context_memory.hpp"
#include "runtime/memory/host_memory.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>

namespace cukload {
namespace detail {
namespace {

/// Checks that the stream may use `memory`, and makes any graph that is being recorded keep the memory alive.
void check_and_retain(const StreamState& stream, const Memory& memory, std::string_view action) {
  Context& context = *stream.context();
  const std::shared_ptr<Context>& owner = Access::context(memory);
  if (owner.get() != &context) {
    fail(ErrorCode::bad_argument,
         "can't {}: the buffer belongs to another context (on device {}) than the stream (on device {}). "
         "Use a stream of the buffer's own Device",
         action, owner->info().ordinal, context.info().ordinal);
  }
  if (context.recordings().any()) keep_if_recording(context, stream.handle(), owner);
}

/// For a copy of host memory that cukload didn't pin, returns whether the stream is being captured. Throws if the
/// stream is being captured and the memory is pageable.
bool is_captured_copy(const StreamState& stream, std::span<const std::byte> host, std::string_view action) {
  if (!is_capturing(*stream.context(), stream.handle())) return false;
  if (kind_of_memory(*stream.context(), host.data()) != MemoryKind::pageable) return true;
  fail(ErrorCode::bad_capture,
       "can't {} {} of pageable memory while recording a graph: each replay would use that memory again. "
       "Use memory from a PinnedPool, or pin your own with Pinned",
       action, byte_size(host.size()));
}

/// Returns once `from` has been read. cuMemcpyBatchAsync can guarantee that. A plain copy can't, so the fallback waits
/// for the stream.
void upload_pageable(StreamState& stream, CUdeviceptr to, std::span<const std::byte> from) {
  Context& context = *stream.context();
  const Driver& cuda = context.cuda();
  if (cuda.copy_batch != nullptr && stream.handle() != nullptr && stream.handle() != CU_STREAM_LEGACY) {
    auto source = reinterpret_cast<CUdeviceptr>(from.data());
    std::size_t size = from.size();
    CopyAttributes attributes{.source_access_order = CopyAttributes::source_read_during_call};
    std::size_t start = 0;
    std::size_t failed = 0;
    const CUresult result = cuda.copy_batch(&to, &source, &size, 1, &attributes, &start, 1, &failed, stream.handle());
    if (result != CUDA_ERROR_NOT_SUPPORTED) {
      context.check(result, "upload");
      return;
    }
  }
  context.check(cuda.cuMemcpyHtoDAsync_v2(to, from.data(), from.size(), stream.handle()), "upload");
  stream.synchronize();
}

/// The size of the shortest pattern of 1, 2 or 4 bytes that repeats to give `element`, or else the element's size.
std::size_t period_of(std::span<const std::byte> element) {
  for (const std::size_t period : {1U, 2U, 4U}) {
    if (element.size() % period == 0 &&
        std::ranges::equal(element.subspan(period), element.first(element.size() - period)))
      return period;
  }
  return element.size();
}

void set_words(const StreamState& stream, DeviceAddress to, std::span<const std::byte> word, std::size_t count) {
  const Driver& cuda = stream.context()->cuda();
  std::uint32_t value = 0;
  std::memcpy(&value, word.data(), word.size());
  CUresult result = CUDA_SUCCESS;
  if (word.size() == 1) {
    result = cuda.cuMemsetD8Async(to, static_cast<std::uint8_t>(value), count, stream.handle());
  } else if (word.size() == 2) {
    result = cuda.cuMemsetD16Async(to, static_cast<std::uint16_t>(value), count, stream.handle());
  } else {
    result = cuda.cuMemsetD32Async(to, value, count, stream.handle());
  }
  stream.context()->check(result, "fill a buffer");
}

}  // namespace
}  // namespace detail

using detail::Context;
using detail::MemoryKind;

Memory Stream::allocate_elements(std::size_t count, std::size_t element_size) const {
  return detail::allocate(state_, detail::bytes_to_allocate(count, element_size));
}

void Stream::write(const Memory& to, std::span<const std::byte> from) const {
  detail::require_inside("write", from.size(), 0, to.size_bytes());
  if (from.empty()) return;
  Context& context = *state_->context();
  const Context::CaptureSafeScope scope(context);
  detail::check_and_retain(*state_, to, "upload");
  detail::PinnedSlot* const slot = detail::Slab::slot_at(from.data());
  const bool is_unknown = slot == nullptr && !detail::is_captured_copy(*state_, from, "upload");
  if (is_unknown && detail::kind_of_memory(context, from.data()) == MemoryKind::pageable) {
    if (!context.memory().stager().upload(to.native(), from, native_))
      detail::upload_pageable(*state_, to.native(), from);
    return;
  }
  context.check(context.cuda().cuMemcpyHtoDAsync_v2(to.native(), from.data(), from.size(), native_), "upload");
  if (slot != nullptr) detail::note_use(*slot, state_);
}

void Stream::read(std::span<std::byte> to, const Memory& from) const {
  detail::require_inside("read", to.size(), 0, from.size_bytes());
  if (to.empty()) return;
  Context& context = *state_->context();
  const Context::CaptureSafeScope scope(context);
  detail::check_and_retain(*state_, from, "download");
  detail::PinnedSlot* const slot = detail::Slab::slot_at(to.data());
  const bool is_unknown = slot == nullptr && !detail::is_captured_copy(*state_, to, "download");
  if (is_unknown && context.memory().stager().download(to, from.native(), native_)) return;

  context.check(context.cuda().cuMemcpyDtoHAsync_v2(to.data(), from.native(), to.size(), native_), "download");
  if (slot != nullptr) detail::note_use(*slot, state_);
  // A copy into pageable memory has nearly always ended by now, and querying the stream is quicker than querying the
  // kind of memory.
  if (!is_unknown || context.cuda().cuStreamQuery(native_) == CUDA_SUCCESS) return;
  if (detail::kind_of_memory(context, to.data()) != MemoryKind::pinned) state_->synchronize();
}

void Stream::copy(const Memory& to, const Memory& from) const {
  const std::size_t bytes = from.size_bytes();
  detail::require_inside("copy", bytes, 0, to.size_bytes());
  if (bytes == 0) return;
  const DeviceAddress apart = std::max(to.native(), from.native()) - std::min(to.native(), from.native());
  if (apart < bytes) {
    detail::fail(ErrorCode::bad_argument,
                 "can't copy {}: the source and the target overlap by {}. Copy through a third buffer",
                 detail::counted(bytes, "byte"), detail::counted(bytes - apart, "byte"));
  }
  Context& context = *state_->context();
  const Context::Scope scope(context);
  detail::check_and_retain(*state_, to, "copy");
  detail::check_and_retain(*state_, from, "copy");
  context.check(context.cuda().cuMemcpyDtoDAsync_v2(to.native(), from.native(), bytes, native_), "copy a buffer");
}

void Stream::fill_with(const Memory& to, std::span<const std::byte> element) const {
  const std::size_t bytes = to.size_bytes();
  if (bytes == 0) return;
  Context& context = *state_->context();
  const Context::Scope scope(context);
  detail::check_and_retain(*state_, to, "fill a buffer");

  const std::span<const std::byte> pattern = element.first(detail::period_of(element));
  std::size_t word = sizeof(std::uint32_t);
  while (pattern.size() % word != 0 || to.native() % word != 0) word /= 2;
  if (pattern.size() == word) {
    detail::set_words(*state_, to.native(), pattern, bytes / word);
    return;
  }
  // The driver sets nothing longer than a word, so the first element is set word by word and then doubled.
  for (std::size_t at = 0; at < pattern.size(); at += word) {
    detail::set_words(*state_, to.native() + at, pattern.subspan(at, word), 1);
  }
  for (std::size_t done = pattern.size(); done < bytes; done *= 2) {
    context.check(
        context.cuda().cuMemcpyDtoDAsync_v2(to.native() + done, to.native(), std::min(done, bytes - done), native_),
        "fill a buffer");
  }
}

}  // namespace cukload
