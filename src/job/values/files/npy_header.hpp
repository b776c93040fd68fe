#pragma once

// The Python dictionary at the start of a .npy file.

#include "job/values/array.hpp"

#include <string>
#include <string_view>

namespace cukload::job {

struct NpyHeader {
  Scalar type = Scalar::none;  ///< Of one part, for a complex number.
  Shape shape{};
  bool complex = false;
  bool big_endian = false;
  bool fortran_order = false;
};

/// Throws `bad_image` with the cause alone, for a damaged header or a dtype that isn't a plain number.
/// `expected` is as for `read_npy`.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view text, Scalar expected);

[[nodiscard]] constexpr bool numpy_lacks(Scalar type) noexcept {
  return type == Scalar::bf16 || type == Scalar::f8e4m3 || type == Scalar::f8e5m2;
}

/// All that precedes the data in a version 1 file, for a type that NumPy has.
[[nodiscard]] std::string npy_preamble(Scalar type, const Shape& shape);

inline constexpr std::string_view npy_magic = "\x93NUMPY";

}  // namespace cukload::job
