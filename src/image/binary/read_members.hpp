#pragma once

#include <cukload/binary.hpp>

#include <cstddef>
#include <functional>
#include <span>

namespace cukload::detail {

/// Reads members on a few threads, and passes each member's contents to `take` on the calling thread, in the order of
/// `members`. At most 128 MiB is decompressed at once, unless a single member is larger, and reading stays only a
/// little ahead of `take`. If a member can't be read, its error is thrown in place of its call to `take`.
void read_members(const Binary& binary, std::span<const std::size_t> members,
                  const std::function<void(std::size_t member, MemberContents contents)>& take);

}  // namespace cukload::detail
