#pragma once

// A function for each parser that takes any bytes. libFuzzer drives them in tools/fuzz, and seeded mutations here.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::fuzz {

struct Folders {
  std::filesystem::path project{};
  std::filesystem::path build{};
};

struct Target {
  std::string_view name;
  /// True if the parser took the input, false if it refused it with an `Error`. Anything that it throws is a finding.
  bool (*check)(std::string_view input);
  /// Sound inputs. Those that nvcc builds are left out where they haven't been built.
  std::vector<std::string> (*seeds)(const Folders& folders);
};

[[nodiscard]] std::span<const Target> targets() noexcept;

}  // namespace cukload::fuzz
