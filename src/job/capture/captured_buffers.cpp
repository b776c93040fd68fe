#include "job/capture/captured_buffers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace cukload::job {
namespace {

/// The bytes of whole numbers at the start of `before`, up to the last that differs in `after`, or else all of them.
/// Floats end before a changed integer.
std::size_t typed_length(std::string_view before, std::string_view after, Scalar type) {
  const std::size_t size = detail::size_of(type);
  const bool may_hide_integers = detail::is_floating(type) && size >= 4;
  std::size_t length = 0;
  for (std::size_t at = 0; at + size <= before.size(); at += size) {
    const std::string_view old = before.substr(at, size);
    const std::string_view now = after.substr(at, size);
    if (old == now) continue;
    if (may_hide_integers && (is_small_integer(now) || (is_small_integer(old) && now == std::string(size, '\0'))))
      return at;
    length = at + size;
  }
  return length == 0 ? before.size() / size * size : length;
}

}  // namespace

bool is_small_integer(std::string_view bytes) {
  std::int32_t word = 0;
  std::memcpy(&word, bytes.data() + bytes.size() - sizeof word, sizeof word);
  const std::int32_t limit = 1 << (bytes.size() == 4 ? 22 : 19);
  return word > -limit && word < limit && bytes.find_first_not_of('\0') != std::string_view::npos;
}

std::vector<CapturedPointer> pointers_in(const Capture& capture, const KernelInfo& kernel) {
  std::vector<CapturedPointer> pointers;
  for (std::size_t index = 0; index < kernel.params.size(); ++index) {
    const Parameter& param = kernel.params[index];
    for (std::size_t at = (8 - param.offset % 8) % 8; at + 8 <= param.size; at += 8) {
      CapturedPointer pointer{
          .name = param.size == 8 ? fmt::format("arg{}", index) : fmt::format("arg{}_{}", index, at),
          .param = index,
          .type = param.type.kind == TypeKind::pointer ? param.type.scalar : Scalar::none};
      std::memcpy(&pointer.address, capture.arguments[index].data() + at, sizeof pointer.address);
      if (capture.allocation_at(pointer.address) != nullptr) pointers.push_back(std::move(pointer));
    }
  }
  return pointers;
}

BufferSet captured_buffers(const Capture& capture, std::span<const CapturedPointer> pointers) {
  std::map<std::uint64_t, CapturedPointer> cuts;
  for (const CapturedPointer& pointer : pointers) {
    CapturedPointer& cut = cuts.try_emplace(pointer.address, pointer).first->second;
    if (cut.type == Scalar::none) cut.type = pointer.type;
  }
  BufferSet buffers;
  std::size_t unnamed = 0;
  for (const CapturedMemory& memory : capture.allocations) {
    const std::uint64_t end = memory.address + memory.before.size();
    for (std::uint64_t at = memory.address; at < end;) {
      const auto next = cuts.upper_bound(at);
      const std::uint64_t until = next == cuts.end() ? end : std::min(end, next->first);
      std::string_view bytes = std::string_view(memory.before).substr(at - memory.address, until - at);
      const auto own = cuts.find(at);
      Scalar type = own != cuts.end() ? own->second.type : Scalar::none;
      const std::string_view after = memory.after().substr(at - memory.address, bytes.size());
      if (const std::size_t length = type != Scalar::none ? typed_length(bytes, after, type) : 0; length > 0) {
        bytes = bytes.substr(0, length);
      } else {
        type = Scalar::u8;
      }
      buffers.add({.name = own != cuts.end() ? own->second.name : fmt::format("memory{}", ++unnamed),
                   .data = Array::from_bytes(type, std::as_bytes(std::span(bytes))),
                   .origin = "captured",
                   .element_size = detail::size_of(type),
                   .address = at});
      at += bytes.size();
    }
  }
  for (const CapturedPointer& pointer : pointers)
    buffers.add_alias(pointer.name, buffers.locate(cuts.at(pointer.address).name).value_or(AddressPlace{}));
  buffers.end_launch();
  return buffers;
}

}  // namespace cukload::job
