#pragma once

namespace cukload {

/// Which compiler a source was written for, which decides what the source means.
enum class Dialect {
  automatic,  ///< Inferred: nvcc, unless the source tests `__CUDACC_RTC__` or only NVRTC can compile it.
  nvcc,       ///< The source has its nvcc meaning, whichever program compiles it.
  nvrtc,      ///< NVRTC compiles the source exactly as written.
};

}  // namespace cukload
