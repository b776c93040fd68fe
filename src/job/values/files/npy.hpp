#pragma once

// NumPy's .npy format.

#include "job/values/array.hpp"
#include "job/values/files/byte_stream.hpp"

#include <string>

namespace cukload::job {

/// An array in its own type, in C order. A complex number becomes a last extent of two. NumPy saves bf16 and fp8 as
/// records of no type, which are read as `expected`. Throws `bad_image` with the cause alone.
[[nodiscard]] Array read_npy(ByteStream& file, Scalar expected);

/// The types that NumPy lacks, bf16 and fp8, are written as float32.
[[nodiscard]] std::string npy_bytes(const Array& array);

}  // namespace cukload::job
