#pragma once

#include "support/toolkit/toolkit.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace cukload::detail {

/// An nvcc, and the host compiler that it preprocesses with.
struct Nvcc {
  std::filesystem::path program{};
  std::filesystem::path host_compiler{};
};

/// The toolkit's nvcc or else the one on `PATH`, with `NVCC_CCBIN` or else gcc. Throws `unavailable` without either.
[[nodiscard]] Nvcc require_nvcc(const Toolkit& toolkit);
[[nodiscard]] std::optional<Nvcc> find_nvcc(const Toolkit& toolkit);

/// A short text that changes when nvcc or its host compiler is installed, replaced or removed.
[[nodiscard]] std::string nvcc_identity(const Toolkit& toolkit);

}  // namespace cukload::detail
