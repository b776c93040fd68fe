#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

enum class LateGate : std::uint8_t { load, compile, launch };

/// What only `startup` and `capture` take.
struct ProgramOptions {
  std::vector<std::string> command{};  ///< The words after `--`.

  std::optional<std::string> ready_text{};
  std::optional<double> ready_seconds{};
  std::vector<LateGate> fail_on{};
  std::optional<std::filesystem::path> save_result{};
  std::optional<std::filesystem::path> baseline{};

  std::optional<std::string> kernel{};
  std::uint64_t skip = 0;
  std::optional<std::filesystem::path> folder{};
};

[[nodiscard]] const char* name_of(LateGate gate) noexcept;

}  // namespace cukload::cli
