#pragma once

// What the toolkit under test can do.

namespace cukload::test {

/// 13000 for 13.0.
[[nodiscard]] int nvrtc_version();

[[nodiscard]] inline bool nvrtc_compiles_cub() { return nvrtc_version() >= 12050; }

/// The wheels of CUDA 12 have no libcudadevrt.a.
[[nodiscard]] bool has_device_runtime();

}  // namespace cukload::test
