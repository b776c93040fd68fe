#pragma once

#include <cukload/signature.hpp>

#include "compile/signatures/struct_layouts.hpp"
#include "support/enumerator.hpp"

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cukload::job {

/// A value that the kernel's compiler leaves to its own launcher.
struct ImpliedValue {
  std::string value{};   ///< Empty if the value is needed but unknown.
  std::string reason{};  ///< Where the value is from, or why there is none.
};

/// What the kernel's source or metadata shows and its signature doesn't.
struct LaunchHints {
  /// How many of x, y and z it reads from `blockIdx` and `threadIdx`; 0 if that isn't known.
  int dimensions = 0;
  bool uses_dynamic_shared = false;
  std::vector<detail::Enumerator> enumerators{};
  std::map<std::size_t, ImpliedValue> hidden{};  ///< The parameters that its author never wrote, by index.
  std::optional<ImpliedValue> shared{};
  /// For a pointer, by index, the parameter that its index is compared with, as `n` is in `if (i < n) a[i]`.
  std::map<std::size_t, std::size_t> bounds{};
  std::shared_ptr<detail::StructLayouts> layouts{};

  // The rest come only from Triton's metadata.
  std::optional<KernelInfo> kernel{};  ///< With the block and the types that its image leaves open.
  Dim3 program{};                      ///< The blocks in a program, if there are several. `--grid` counts programs.
  bool cooperative = false;
  bool dependent = false;
  std::map<std::size_t, std::uint64_t> scratch_bytes{};  ///< What each block needs, by the parameter's index.
  std::map<std::size_t, std::uint64_t> divisors{};  ///< What the code takes a number or address to be a multiple of.
  std::vector<std::filesystem::path> files{};       ///< The metadata files that were read.
};

}  // namespace cukload::job
