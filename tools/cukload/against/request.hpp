#pragma once

// Reading the value of `--against`.

#include "options/options.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// `[FILE:]KERNEL [WORD...]` in its parts.
struct ReferenceRequest {
  std::optional<std::string> file{};
  std::vector<std::string> words{};  ///< Those after the kernel.
  Options own{};                     ///< What the kernel's name and those words say by themselves.
};

/// Throws `bad_option`.
[[nodiscard]] ReferenceRequest read_reference(const std::string& text);

}  // namespace cukload::cli
