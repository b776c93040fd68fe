#pragma once

// Data files: NumPy's .npy, and bare little-endian numbers.

#include "values/array.hpp"

#include <filesystem>

namespace cukload::cli {

/// A .npy file in its own type, in C order. A complex number becomes a last extent of two.
/// Throws `io` for a file that can't be read, and `bad_image` for one that is damaged or holds no plain numbers.
[[nodiscard]] Array read_npy(const std::filesystem::path& path);

/// A file with no header. Throws `io`, or `bad_argument` if its size is no multiple of the type's.
[[nodiscard]] Array read_raw(const std::filesystem::path& path, Scalar type);

/// Replaces the file in one step. The types that NumPy lacks, bf16 and fp8, are written as float32. Throws `io`.
void write_npy(const std::filesystem::path& path, const Array& array);

}  // namespace cukload::cli
