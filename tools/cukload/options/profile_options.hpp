#pragma once

#include <filesystem>
#include <optional>

namespace cukload::cli {

/// What only `profile` takes.
struct ProfileOptions {
  std::optional<std::filesystem::path> report{};
};

}  // namespace cukload::cli
