#pragma once

// Arguments of the form `tex:@NAME[:OPTION...]`.

#include "job/plan/arguments/value.hpp"
#include "job/plan/plan.hpp"

#include <string_view>

namespace cukload::job {

inline constexpr std::string_view texture_prefix = "tex:";

/// Only source tells a texture object from an `unsigned long long`.
[[nodiscard]] bool is_texture(const ValueTarget& target) noexcept;

/// Adds a handle's eight bytes to the value, and its reference to the buffer. `text` begins with the prefix.
void append_texture(ParsedValue& value, std::string_view text);

/// Gives a texture the shape of its buffer from `offset` bytes on, and checks it against what textures can do.
[[nodiscard]] TextureSampling complete_texture(TextureSampling sampling, const ValueTarget& target,
                                               const PlannedBuffer& buffer, std::size_t offset);

}  // namespace cukload::job
