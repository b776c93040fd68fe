#pragma once

// The release that these headers belong to.
// NOLINTBEGIN(*-macro-to-enum, *-macro-usage): they are for `#if`.
#define CUKLOAD_VERSION_MAJOR 0
#define CUKLOAD_VERSION_MINOR 2
#define CUKLOAD_VERSION_PATCH 0

/// 10203 for 1.2.3.
#define CUKLOAD_VERSION (CUKLOAD_VERSION_MAJOR * 10000 + CUKLOAD_VERSION_MINOR * 100 + CUKLOAD_VERSION_PATCH)
// NOLINTEND(*-macro-to-enum, *-macro-usage)
