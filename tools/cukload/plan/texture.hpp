#pragma once

// Arguments of the form `tex:@NAME[:OPTION...]`.

#include "plan/plan.hpp"
#include "plan/value.hpp"

#include <string_view>

namespace cukload::cli {

inline constexpr std::string_view texture_prefix = "tex:";

/// Only source tells a texture object from an `unsigned long long`.
[[nodiscard]] bool is_texture(const Target& target) noexcept;

/// Adds a handle's eight bytes to the value, and its reference to the buffer. `text` begins with the prefix.
void append_texture(Value& value, std::string_view text);

/// Gives a texture the shape of its buffer from `offset` bytes on, and checks it against what textures can do.
[[nodiscard]] Sampling complete_texture(Sampling sampling, const Target& target, const PlannedBuffer& buffer,
                                        std::size_t offset);

}  // namespace cukload::cli
