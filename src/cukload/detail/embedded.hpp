#pragma once

// The functions that `cukload_embed`'s generated code calls. The bytes come from `cukload compile --format embedded-*`.

#include <cukload/export.hpp>
#include <cukload/image.hpp>
#include <cukload/source.hpp>

#include <string_view>

namespace cukload::detail {

/// Each copies the bytes, and throws `bad_image` if they are damaged or in a format that this library doesn't know.
[[nodiscard]] CUKLOAD_API Source embedded_source(std::string_view bytes);
[[nodiscard]] CUKLOAD_API Image embedded_image(std::string_view bytes);

}  // namespace cukload::detail
