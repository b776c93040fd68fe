#pragma once

namespace cukload {

/// Which compiler a source was written for, and so what it means.
enum class Dialect {
  automatic,  ///< Told from the source: nvcc, unless it tests `__CUDACC_RTC__` or only NVRTC can compile it.
  nvcc,       ///< It means what it does under nvcc, whichever program compiles it.
  nvrtc,      ///< NVRTC compiles it exactly as written.
};

}  // namespace cukload
