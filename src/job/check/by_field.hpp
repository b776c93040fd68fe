#pragma once

#include "image/arguments/layout.hpp"
#include "job/values/array.hpp"

#include <map>
#include <span>
#include <string>

namespace cukload::job {

/// The numbers in a struct or an array of them, by their fields' paths: ".size.x". Addresses and padding are left out.
/// A union or a bit-field gives its bytes.
[[nodiscard]] std::map<std::string, Array> numbers_by_field(const detail::Layout& layout,
                                                            std::span<const std::byte> bytes);

}  // namespace cukload::job
