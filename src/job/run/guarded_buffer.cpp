#include "job/run/guarded_buffer.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace cukload::job {
namespace {

/// The written part of a guard, in bytes away from the buffer.
struct GuardOverwrite {
  std::size_t gap = 0;
  std::size_t bytes = 0;
};

/// A written element may match the guard in some of its bytes, so this counts whole elements.
std::optional<GuardOverwrite> find_overwrite(std::span<const std::byte> expected, std::span<const std::byte> found,
                                             std::size_t element_size, bool precedes_buffer) {
  if (std::memcmp(expected.data(), found.data(), found.size()) == 0) return std::nullopt;
  GuardOverwrite overwrite{.gap = found.size()};
  for (std::size_t at = 0; at < found.size(); at += element_size) {
    if (std::memcmp(&expected[at], &found[at], element_size) == 0) continue;
    overwrite.gap = std::min(overwrite.gap, precedes_buffer ? found.size() - at - element_size : at);
    overwrite.bytes += element_size;
  }
  return overwrite;
}

std::string describe(const GuardOverwrite& overwrite, std::string_view side, const PlannedBuffer& buffer) {
  const bool reaches_far_end = overwrite.gap + overwrite.bytes == GuardedBuffer::guard_bytes;
  return fmt::format("{}{} {} written {} {} of {}, which holds {} {}", reaches_far_end ? "at least " : "",
                     detail::counted(overwrite.bytes, "byte"), overwrite.bytes == 1 ? "was" : "were",
                     overwrite.gap == 0 ? "just" : "from " + detail::counted(overwrite.gap, "byte"), side, buffer.name,
                     detail::grouped(buffer.data.count()), to_string(buffer.data.type()));
}

}  // namespace

GuardedBuffer::GuardedBuffer(const Device& device, const PlannedBuffer& planned, std::size_t number)
    : planned_(&planned), number_(number), memory_(device.allocate<std::byte>(end() + guard_bytes)) {}

/// Each word is a NaN as a float, and each pair as a double, so that reading past an end shows in the result.
/// The words differ by place and by buffer, so that copying from one guard to another shows too.
std::vector<std::byte> GuardedBuffer::guard() const {
  std::vector<std::byte> bytes(guard_bytes);
  for (std::size_t at = 0; at < guard_bytes; at += sizeof(std::uint32_t)) {
    const auto mixed = static_cast<std::uint32_t>((at + 1) * 0x9E37'79B1U + number_ * 0x85EB'CA6BU) >> 16U;
    const std::uint32_t word = 0xFFF5'8080U | mixed;
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  return bytes;
}

void GuardedBuffer::upload_guards() const {
  const std::vector<std::byte> bytes = guard();
  memory_.write(bytes, 0);
  memory_.write(bytes, end());
}

std::optional<std::string> GuardedBuffer::overrun() const {
  const std::vector<std::byte> expected = guard();
  const std::size_t element_size = detail::size_of(planned_->data.type());
  std::vector<std::byte> found(guard_bytes);
  memory_.read(found, end());
  if (const auto overwrite = find_overwrite(expected, found, element_size, false)) {
    return describe(*overwrite, "past the end", *planned_);
  }
  memory_.read(found, 0);
  if (const auto overwrite = find_overwrite(expected, found, element_size, true)) {
    return describe(*overwrite, "before the start", *planned_);
  }
  return std::nullopt;
}

}  // namespace cukload::job
