#pragma once

#include <cukload/image.hpp>

namespace cukload::detail {

/// Throws `wrong_target`, with both versions, if the image is PTX that is too new for a driver (13000 for 13.0).
void require_readable_ptx(const Image& image, int driver_version);

/// Whether the image is a cubin in a format too new for the driver, which would reject it as invalid without a reason.
[[nodiscard]] bool is_cubin_too_new(const Image& image, int driver_version);

}  // namespace cukload::detail
