#include "job/plan/buffer_set.hpp"

#include "support/fail.hpp"

#include <algorithm>
#include <iterator>

namespace cukload::job {

std::size_t BufferSet::add(PlannedBuffer buffer) {
  if (std::ranges::count(buffers_, buffer.name, &PlannedBuffer::name) != 0) {
    detail::fail(ErrorCode::bad_argument,
                 "an earlier launch has a buffer {0} already; leave {0} out to use that one, or give it the address of "
                 "a buffer with another name",
                 buffer.name);
  }
  buffers_.push_back(std::move(buffer));
  return buffers_.size() - 1;
}

std::optional<AddressPlace> BufferSet::locate(std::string_view name) const {
  const auto own = std::ranges::find(buffers_, name, &PlannedBuffer::name);
  if (own != buffers_.end()) return AddressPlace{.buffer = static_cast<std::size_t>(own - buffers_.begin())};
  const auto alias = aliases_.find(name);
  return alias != aliases_.end() ? std::optional(alias->second) : std::nullopt;
}

std::optional<std::size_t> BufferSet::find(std::string_view name) const {
  const std::optional<AddressPlace> place = locate(name);
  return place ? std::optional(place->buffer) : std::nullopt;
}

std::vector<std::string> BufferSet::names() const {
  std::vector<std::string> names;
  std::ranges::transform(buffers_, std::back_inserter(names), &PlannedBuffer::name);
  return names;
}

std::size_t BufferSet::total_bytes() const noexcept {
  std::size_t bytes = 0;
  for (const PlannedBuffer& buffer : buffers_) bytes += buffer.data.bytes().size();
  return bytes;
}

}  // namespace cukload::job
