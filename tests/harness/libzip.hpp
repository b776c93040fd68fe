#pragma once

namespace cukload::test {

/// Without it, the command is built with no reader for .npz files.
#ifdef CUKLOAD_HAS_LIBZIP
inline constexpr bool lacks_libzip = false;
#else
inline constexpr bool lacks_libzip = true;
#endif

}  // namespace cukload::test
