#pragma once

#include <cukload/image.hpp>

#include "harness/check.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cukload::test {

using Strings = std::vector<std::string>;

/// The bytes of an image that nvcc built for these tests.
[[nodiscard]] std::string built_bytes(std::string_view name);
[[nodiscard]] Image built_image(std::string_view name);
/// A module of the statements given, after a header for sm_75.
[[nodiscard]] Image ptx_image(std::string_view statements);
/// "0+1 16+16": each parameter's offset and size.
[[nodiscard]] std::string layout(const KernelInfo& kernel);

void check_refused(std::string_view bytes, std::initializer_list<std::string_view> parts);
/// Checks that every proper beginning of `bytes` is refused as a bad image.
void check_cuts_refused(std::string_view bytes);
/// Flips seeded bits, and checks that each result is refused or is an image whose kernels can all be found.
void check_flips_survived(std::string_view bytes);

/// `bytes` with a little-endian value written over those at `offset`.
template <class Value>
[[nodiscard]] std::string patched(std::string bytes, std::size_t offset, Value value) {
  return bytes.replace(offset, sizeof value, reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace cukload::test
