#pragma once

#include <cukload/binary.hpp>

#include <cstddef>
#include <functional>
#include <span>

namespace cukload::detail {

/// Reads members on a few threads, and gives each one's contents to `take` on the calling thread, in the order of
/// `members`. At most 128 MiB is decompressed at once, unless one member alone is larger, and reading runs only a
/// little ahead of `take`. A member's error is thrown when its turn comes.
void read_members(const Binary& binary, std::span<const std::size_t> members,
                  const std::function<void(std::size_t member, MemberContents contents)>& take);

}  // namespace cukload::detail
