#pragma once

// The toolkit under test, and what it can do.

#include "support/toolkit/toolkit.hpp"

namespace cukload::test {

[[nodiscard]] const detail::Toolkit& toolkit();

/// 13000 for 13.0.
[[nodiscard]] int nvrtc_version();

/// The wheels of CUDA 12 have no libcudadevrt.a.
[[nodiscard]] bool has_device_runtime();

// Each of these reports a skip and returns true if the machine lacks the part.
[[nodiscard]] bool skip_before_nvrtc(int version);
[[nodiscard]] bool skip_without_cub();
/// The wheels of CUDA 12 have no nvcc, so the tests then use that of another release.
[[nodiscard]] bool skip_without_own_nvcc();
[[nodiscard]] bool skip_without_nvdisasm();
[[nodiscard]] bool skip_without_nvfatbin();

}  // namespace cukload::test
