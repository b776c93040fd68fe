#pragma once

#include <cukload/cukload.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "stand_in/stand_in.hpp"

#include <cuda.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace cukload::test {

/// Starts from a clean stand-in, and checks at the end that nothing leaked and that no call was a misuse.
struct WithStandIn {
  WithStandIn();
  WithStandIn(const WithStandIn&) = delete;
  WithStandIn(WithStandIn&&) = delete;
  WithStandIn& operator=(const WithStandIn&) = delete;
  WithStandIn& operator=(WithStandIn&&) = delete;
  ~WithStandIn();
};

/// tests/runtime/kernels.cu, compiled once. `take<T>` has one parameter, `value`.
[[nodiscard]] const Image& kernels();
/// tests/cases/arguments.cu, compiled once.
[[nodiscard]] const Image& arguments_case();

struct WithKernels : WithStandIn {
  Device gpu;
  Module module = gpu.load(kernels());
};

/// As in kernels.cu.
struct Pair {
  int count;
  float weight;
};

inline constexpr LaunchConfig one_thread{.grid = 1, .block = 1};

template <class T>
[[nodiscard]] std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

/// A stream other than the default one. The stand-in takes any address.
[[nodiscard]] CUstream side_stream();
[[nodiscard]] int driver_version();
[[nodiscard]] stand_in::Launch last_launch();
[[nodiscard]] std::size_t count_calls(std::string_view name);
[[nodiscard]] std::size_t count_waits();
/// The copies, frees and unloads that didn't wait for a kernel, joined by spaces.
[[nodiscard]] std::string unwaited_calls();

}  // namespace cukload::test
